import { join } from "path";
import { CodedError, toCodedError } from "../errors.ts";
import { ifFound, removeTree } from "../files.ts";
import type { Candidate } from "../candidates/candidate.ts";
import { writeStderr } from "../log/stderr.ts";
import type { Connection } from "../mcp/client.ts";
import { ENGINE_NAMES, type EngineName } from "../search/engines/index.ts";
import { DEMO_PULSAR, DEMO_REPEATER, writeDemoNight } from "../search/simulation/demo_night.ts";
import { writeSimulatedFilterbank } from "../search/simulation/simulated_file.ts";
import type { Burst, Pulsar } from "../signal/simulation/injection.ts";
import { openHome, withServer } from "./connect.ts";
import { withProgressBar } from "./progress_bar.ts";
import { formatSearch, searchResultSchema } from "./search_output.ts";
import {
  formatTable,
  type Invocation,
  parseChoice,
  parseFlags,
  print,
  printJson,
} from "./terminal.ts";

const PULSAR: Pulsar = { periodS: 0.0371234, dm: 50, snr: 25, widthS: 0.002 };
const BURST: Burst = { timeS: 21.5, dm: 180, snr: 18, widthS: 0.003 };
const INTERFERENCE = {
  loudChannel: { channel: 10, gain: 6 },
  mains: { frequencyHz: 60, amplitude: 0.02 },
};
const ENGINE_TITLES: Record<EngineName, string> = {
  presto: "PRESTO",
  builtin: "the built-in engine",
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
  return rows.map(([quantity, injected, recovered = null, tolerance]) => {
    const agrees = recovered !== null && Math.abs(recovered - injected) <= tolerance;
    return { quantity, injected, recovered, agrees };
  });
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

/** The code of what keeps PRESTO from reading the file; null if it can. */
function findObstacle(server: Connection): Promise<string | null> {
  return server.run("readfile", { input_file: REQUEST.input_file })
    .then(() => null, (error) => toCodedError(error).code);
}

/** The one thing that is ever written into the data folder, and never over what is there. */
async function writeNight(dataDir: string, json?: boolean): Promise<number> {
  const folder = join(dataDir, "demo");
  if (await ifFound(Deno.lstat(folder))) {
    throw new CodedError(
      "FILE_EXISTS",
      `${folder} is there already`,
      "Use it, or remove it first.",
    );
  }
  const files = (await writeDemoNight(folder)).map((name) => `demo/${name}`);
  const { periodS, dm, orbitDays, semiMajorAxisLtS } = DEMO_PULSAR;
  if (json) printJson({ folder, files });
  else {
    print([
      `Wrote ${files.length} simulated observations to ${folder}: night/ and follow-up/.`,
      `They hold a pulsar of ${periodS} s at DM ${dm}, in an orbit of ${orbitDays} days and ` +
      `${semiMajorAxisLtS} light seconds;`,
      `bursts at DM ${DEMO_REPEATER.dm}, multiples of ${DEMO_REPEATER.periodS} s apart; ` +
      "and interference.",
    ].join("\n"));
  }
  return 0;
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const flag = { type: "boolean" } as const;
  const options = { json: flag, night: flag, engine: { type: "string" } } as const;
  const { json, night, engine: named } = parseFlags(args, options, 0).values;
  const wanted = parseChoice("engine", named, ENGINE_NAMES);
  const say = json ? (text: string): void => writeStderr(`${text}\n`) : print;
  const settings = await openHome(homeDir);
  if (night) return await writeNight(settings.dataDir, json);
  // Beside the runs, since nobody asked for it in the data folder.
  const dataDir = await Deno.makeTempDir({ dir: settings.runsDir, prefix: ".demo-" });
  // A demo starts no download and no engine.
  const env = {
    PRESTO_DATA_DIR: dataDir,
    PRESTO_PULL_IMAGE_ON_START: "false",
    PRESTO_AUTO_START_DOCKER: "false",
  };
  say("Simulating 34 s of data with a pulsar, a burst, a loud channel and mains hum.");
  const envelope = await withServer(settings, { env }, async (server) => {
    const content = { signals: [PULSAR, BURST], ...INTERFERENCE };
    await writeSimulatedFilterbank(join(dataDir, REQUEST.input_file), content);
    const obstacle = wanted ? null : await findObstacle(server);
    const engine = wanted ?? (obstacle ? "builtin" : "presto");
    const why = obstacle
      ? `, because PRESTO is not ready (${obstacle}; the doctor command explains)`
      : "";
    say(`Searching it through an MCP client with ${ENGINE_TITLES[engine]}${why}.`);
    return await withProgressBar((progress) =>
      server.run("search", { ...REQUEST, engine }, progress)
    );
  }).finally(() => removeTree(dataDir));
  const result = searchResultSchema.parse(envelope.result);
  const { engine, report_html } = result;
  const comparison = compare(result.candidates);
  const agrees = comparison.every((row) => row.agrees);
  const parts = [formatSearch(result), formatComparison(comparison), `Report: ${report_html}`];
  if (json) printJson({ engine, agrees, comparison, run_id: envelope.run_id, report_html });
  else print(`\n${parts.join("\n\n")}`);
  if (!agrees) writeStderr("The recovered values disagree with the injected ones.\n");
  return agrees ? 0 : 1;
}
