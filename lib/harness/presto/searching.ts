import { z } from "zod";
import { searchResult } from "../../../tools/search/search_result.ts";
import { invalidArgument } from "../../errors.ts";
import { type Candidate, coverageSchema } from "../../candidates/candidate.ts";
import type { Connection } from "../../mcp/client.ts";
import { figures } from "../../report/plots/numbers.ts";
import type { Trial } from "./adapter_kit.ts";

/** Arguments of inject_signal. */
export const signalSchema = z.object({
  period_s: z.number().optional(),
  time_s: z.number().optional(),
  dm: z.number(),
  snr: z.number(),
  acceleration_m_s2: z.number().optional(),
});
export type SeededSignal = z.infer<typeof signalSchema>;

const resultSchema = z.object({ ...searchResult, coverage: coverageSchema });
export type Found = z.infer<typeof resultSchema> & { strong: Candidate[]; seconds: number };

/** Gives the file's path as tools take it. The seed is the iteration, so variants share it. */
export async function inject(trial: Trial, server: Connection): Promise<string> {
  const { inputs, iteration: seed } = trial.request;
  const args = { ...signalSchema.parse(inputs.signal), seed };
  const { run_id, result } = await server.run("inject_signal", args);
  return `${run_id}/artifacts/${result.fil_file}`;
}

/** With the case's `search` input as further arguments. */
export async function search(
  trial: Trial,
  server: Connection,
  inputFile: string,
  changes: Record<string, unknown> = {},
): Promise<Found> {
  const { engine, search: given } = trial.request.inputs;
  const args = { engine, ...Object(given), ...changes, input_file: inputFile };
  const startMs = performance.now();
  const { run_id, result, warnings } = await server.run("search", args);
  const seconds = (performance.now() - startMs) / 1000;
  // The server only warns of an unknown argument, and a comparison would then compare nothing.
  const ignored = warnings.find((warning) => /unknown argument/i.test(warning));
  if (ignored) throw invalidArgument(ignored.replace(/\.$/, ""), "Correct it or leave it out.");
  await trial.keepManifest(server, run_id, `search-${args.engine}-${run_id}.json`);
  const found = resultSchema.parse(result);
  const strong = found.candidates.filter(({ verdict }) => verdict === "strong");
  return { ...found, strong, seconds };
}

/** Checks that two numbers agree, and says by how much they may differ. */
export function checkNear(
  trial: Trial,
  name: string,
  [found, expected]: [number | null, number | null | undefined],
  tolerance: number,
): void {
  const brief = (value: number | null | undefined, digits: number): string =>
    typeof value === "number" ? figures(value, digits) : "none";
  const detail = `${brief(found, 7)}; expected ${brief(expected, 7)} ± ${brief(tolerance, 2)}`;
  trial.check(name, Math.abs((found ?? NaN) - (expected ?? NaN)) <= tolerance, detail);
}
