import { join } from "path";
import { parseNumber, readText } from "../../../formats/text.ts";
import { productError, type Workspace } from "../../../runs/workspace.ts";
import type { Task } from "../../../sandbox/batch.ts";
import { dedispersionSubbands, type SeriesShape } from "./layout.ts";
import type { Recording } from "../../../formats/recording.ts";
import { type DmPass, trialDms } from "../../planning/dm_plan.ts";

const DM_DECIMALS = 4;
// C and JavaScript round a tie differently, and the file names must be foreseen.
const TIE_BREAK = 1e-9;

/** One prepsubband call, and the series that it writes. */
export interface Dedispersion {
  task: Task;
  log: string;
  trials: { dm: number; stem: string }[];
}

/** `ending` holds the flags that all calls share, then the raw files. */
export function dedispersion(
  observation: Recording,
  call: DmPass & { name: string },
  series: SeriesShape,
  { ending, editor }: { ending: string[]; editor: string[] },
): Dedispersion {
  const { name, dmStep, numDms, downsample } = call;
  const dmLow = call.dmLow + TIE_BREAK;
  const log = `${name}.log`;
  const argv = [
    ...["prepsubband", "-lodm", String(dmLow), "-dmstep", String(dmStep)],
    ...["-numdms", String(numDms), "-dmprec", String(DM_DECIMALS)],
    ...["-nsub", String(dedispersionSubbands(observation, call)), "-downsamp", String(downsample)],
    ...["-numout", String(series.numSamples), "-o", name, ...ending],
  ];
  const trials = trialDms(call)
    .map((dm, at) => ({ dm, stem: `${name}_DM${(dmLow + at * dmStep).toFixed(DM_DECIMALS)}` }));
  // Flat data, or values that are not numbers, spoil all of a call's series alike.
  const check = [...editor, "check", trials[0].stem, String(series.realSamples)];
  const commands = [{ argv, log }, { argv: check, log: `${name}.check.log` }];
  return { task: { name, commands }, log, trials };
}

/** From prepsubband's closing summary. Throws if it wrote no data, as it does with exit 0. */
export async function readDedispersion(
  files: Workspace,
  folder: string,
  { log }: Dedispersion,
): Promise<{ samplesWritten: number; velocity: number }> {
  const text = await readText(await files.product(join(folder, log)), 16 * 2 ** 20);
  const value = (label: string): number | null =>
    parseNumber(new RegExp(`${label}[^:=\\n]*[:=]\\s*(\\S+)`).exec(text)?.[1]);
  const samplesWritten = value("Data points written");
  if (!samplesWritten) throw productError("prepsubband wrote no data");
  return { samplesWritten, velocity: value("Average topocentric velocity") ?? 0 };
}
