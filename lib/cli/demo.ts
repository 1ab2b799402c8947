import { join } from "path";
import { loadSettings, prepareFolders } from "../config/settings.ts";
import { removeTree } from "../files.ts";
import type { Candidate } from "../formats/candidates.ts";
import { writeStderr } from "../log/stderr.ts";
import { textOf } from "../mcp/client.ts";
import { writeSimulatedFilterbank } from "../search/simulated_file.ts";
import type { Burst, Pulsar } from "../signal/injection.ts";
import type { Invocation } from "./commands.ts";
import { connectForCommand } from "./connect.ts";
import { ProgressBar } from "./progress_bar.ts";
import { formatSearch, searchResultSchema } from "./search_output.ts";
import { formatTable, parseFlags, print, printJson } from "./terminal.ts";

const PULSAR: Pulsar = { periodS: 0.0371234, dm: 50, snr: 25, widthS: 0.002 };
const BURST: Burst = { timeS: 21.5, dm: 180, snr: 18, widthS: 0.003 };
const INTERFERENCE = {
  loudChannel: { channel: 10, gain: 6 },
  mains: { frequencyHz: 60, amplitude: 0.02 },
};
const REQUEST = { input_file: "demo.fil", dm_high: 250, zmax: 0 };

interface Comparison {
  quantity: string;
  injected: number;
  recovered: number | null;
  agrees: boolean;
}

function compare(candidates: Candidate[]): Comparison[] {
  const strong = candidates.filter((candidate) => candidate.verdict === "strong");
  const pulsar = strong.find((candidate) => candidate.candidate_type === "periodic");
  const burst = strong.find((candidate) => candidate.candidate_type === "single_pulse");
  const rows: [string, number, number | null | undefined, number][] = [
    ["Pulsar period (s)", PULSAR.periodS, pulsar?.period_sec, 1e-5],
    ["Pulsar DM", PULSAR.dm, pulsar?.dm, 2],
    ["Pulsar S/N", PULSAR.snr, pulsar?.snr_or_sigma, PULSAR.snr / 4],
    ["Burst time (s)", BURST.timeS, burst?.time_sec, 0.005],
    ["Burst DM", BURST.dm, burst?.dm, 5],
    ["Burst S/N", BURST.snr, burst?.snr_or_sigma, BURST.snr / 4],
    ["Strong candidates", 2, strong.length, 0],
  ];
  return rows.map(([quantity, injected, recovered = null, tolerance]) => (
    {
      quantity,
      injected,
      recovered,
      agrees: recovered !== null && Math.abs(recovered - injected) <= tolerance,
    }
  ));
}

function formatComparison(comparison: Comparison[]): string {
  const rows = comparison.map(({ quantity, injected, recovered, agrees }) => [
    quantity,
    String(injected),
    recovered === null ? "not found" : String(Number(recovered.toPrecision(injected < 1 ? 7 : 5))),
    agrees ? "ok" : "WRONG",
  ]);
  return formatTable([["", "Injected", "Recovered", ""], ...rows]);
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values: { json, engine: wanted } } = parseFlags(args, {
    json: { type: "boolean" },
    engine: { type: "string" },
  });
  const say = json ? (text: string): void => writeStderr(`${text}\n`) : print;
  // Beside the runs and not in the user's data folder, which is never written.
  const { runsDir } = await prepareFolders(await loadSettings(homeDir));
  const dataDir = await Deno.makeTempDir({ dir: runsDir, prefix: ".demo-" });
  await using _tidy = { [Symbol.asyncDispose]: () => removeTree(dataDir) };
  say("Simulating 34 s of data with a pulsar, a burst, a loud channel and mains hum.");
  await using server = await connectForCommand(homeDir, {
    PRESTO_DATA_DIR: dataDir,
    // A demo starts no download and no engine.
    PRESTO_PULL_IMAGE_ON_START: "false",
    PRESTO_AUTO_START_DOCKER: "false",
  });
  await writeSimulatedFilterbank(join(dataDir, REQUEST.input_file), {
    signals: [PULSAR, BURST],
    ...INTERFERENCE,
  });
  const trial = wanted
    ? null
    : await server.callRaw("presto.readfile", { input_file: REQUEST.input_file });
  const isReady = trial?.structuredContent?.status === "SUCCESS";
  const engine = wanted ?? (isReady ? "presto" : "builtin");
  const cause = trial?.structuredContent?.error_code ?? (trial && textOf(trial).split(":")[0]);
  const why = trial && !isReady
    ? `, because PRESTO is not ready (${cause}; the doctor command explains)`
    : "";
  say(
    `Searching it through an MCP client with ${
      engine === "presto" ? "PRESTO" : "the built-in engine"
    }${why}.`,
  );
  const bar = new ProgressBar();
  const envelope = await server.run("search", { ...REQUEST, engine }, {
    onProgress: ({ progress = 0, message = "" }) => bar.show(progress, message),
  }).finally(() => bar[Symbol.dispose]());
  const result = searchResultSchema.parse(envelope.result);
  const comparison = compare(result.candidates);
  const agrees = comparison.every((row) => row.agrees);
  if (json) {
    printJson({
      engine,
      agrees,
      comparison,
      run_id: envelope.run_id,
      report_html: result.report_html,
    });
  } else {print(
      `\n${formatSearch(result)}\n\n${
        formatComparison(comparison)
      }\n\nReport: ${result.report_html}`,
    );}
  if (!agrees) writeStderr("The recovered values disagree with the injected ones.\n");
  return agrees ? 0 : 1;
}
