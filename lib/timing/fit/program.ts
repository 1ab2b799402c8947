import { invalidArgument, quote } from "../../errors.ts";
import { parseNumber, readText, rowsOf } from "../../formats/text.ts";
import { type Par, parsePar } from "../../formats/timing/par.ts";
import { formatModel, type TimingModel } from "../../formats/timing/par_writer.ts";
import { siteFor } from "../../formats/timing/sites.ts";
import { type ArrivalTime, formatToaLine } from "../../formats/timing/toa_line.ts";
import { tempo2Command } from "../../presto/timing_program.ts";
import type { Run } from "../../runs/run.ts";
import { productError } from "../../runs/workspace.ts";
import type { Jump } from "./jumps.ts";

// TEMPO names its new .par after the pulsar.
const [NAME, FITTED_PAR] = ["0000", "0000.par"];
const ITERATIONS = 3;
// Nine doubles between two words of length.
const RESID2_BYTES = 80;

/** What the program is given beside the arrival times. */
export interface TimingJob {
  model: TimingModel;
  jumps: Jump[];
  /** Null for the residuals of the model as it is. */
  fitted: string[] | null;
}

export interface Residual {
  seconds: number;
  barycentricMjd: number;
}

function formatTim({ model: { program }, jumps }: TimingJob, toas: ArrivalTime[]): string {
  const lines = toas.map((toa) => {
    const site = siteFor(program, toa.site);
    if (site === null) {
      const remedy = "Use its code in TEMPO's obsys.dat, or a PRESTO that has tempo2.";
      throw invalidArgument(`TEMPO knows no site ${quote(toa.site)}`, remedy);
    }
    // The programs limit the number of flags and act on some, and TEMPO knows jumps by flags alone.
    const flags = [
      ...Object.entries(toa.flags).filter(([flag]) => flag === "-padd"),
      ...jumps.flatMap((jump, at) => jump.holds(toa) ? [[`-j${at}`, "1"]] : []),
    ];
    return formatToaLine({ ...toa, name: "toa", site, flags: Object.fromEntries(flags) });
  });
  return `FORMAT 1\n${lines.join("")}`;
}

/** The programs can fail with status 0, so nothing of an earlier call may be left to be read. */
async function take<T>(run: Run, name: string, read: (path: string) => Promise<T>): Promise<T> {
  const path = await run.files.product(name);
  const content = await read(path);
  await Deno.remove(path);
  return content;
}

async function readResiduals(run: Run, { program, terms }: TimingModel): Promise<Residual[]> {
  if (program === "tempo2") {
    return Array.from(rowsOf(await take(run, "residuals.dat", readText)), ({ words }) => ({
      barycentricMjd: terms.get("PEPOCH")! + (parseNumber(words[0]) ?? NaN),
      seconds: parseNumber(words[1]) ?? NaN,
    }));
  }
  const view = new DataView((await take(run, "resid2.tmp", Deno.readFile)).buffer);
  return Array.from({ length: Math.floor(view.byteLength / RESID2_BYTES) }, (_, at) => ({
    barycentricMjd: view.getFloat64(at * RESID2_BYTES + 4, true),
    seconds: view.getFloat64(at * RESID2_BYTES + 20, true),
  }));
}

/** Each residual is from the nearest pulse, counted from the first arrival time. */
export async function runTimingProgram(
  run: Run,
  job: TimingJob,
  toas: ArrivalTime[],
): Promise<{ residuals: Residual[]; par: Par }> {
  const { model, jumps, fitted } = job;
  const rows = jumps.map((
    { seconds, isFitted },
    at,
  ) => ["JUMP", `-j${at}`, 1, seconds, fitted && isFitted ? 1 : 0]);
  const named = { ...model, words: { ...model.words, PSRJ: NAME } };
  const settings = [...rows, ["MODE", 1], ["NITS", fitted ? ITERATIONS : 1]];
  const text = formatModel(named, new Map(fitted?.map((key) => [key, null]))) +
    settings.map((row) => `${row.join(" ")}\n`).join("");
  const files = [
    ...["-f", await run.files.stage("given.par", text)],
    await run.files.stage("given.tim", formatTim(job, toas)),
  ];
  const sizes = ["-npsr", "1", "-nobs", String(toas.length + 10)];
  const { stdout } = await run.exec(
    model.program === "tempo2"
      ? tempo2Command(...sizes, ...files, "-residuals", "-norescale", "-outpar", FITTED_PAR)
      : ["tempo", "-j", ...files],
  );
  if (!await run.files.findProduct(FITTED_PAR)) {
    throw productError(`${model.program} gave no fit: ${quote(stdout.trim().slice(-180))}`);
  }
  if (/\[CLK[3-9]\]/.test(stdout)) {
    run.warn(
      "tempo2 lacks clock corrections for some dates or sites: that is about a microsecond.",
    );
  }
  const residuals = await readResiduals(run, model);
  const isWhole = residuals.length === toas.length &&
    residuals.every(({ seconds, barycentricMjd }) => Number.isFinite(seconds + barycentricMjd));
  if (!isWhole) throw productError(`${model.program} gave no residual for some arrival times`);
  // TEMPO prints stars for a fraction of a second that rounds up to 1.
  const found = (await take(run, FITTED_PAR, readText)).replace(/(?<=:\d\d)\*+/g, ".99999999");
  return { residuals, par: parsePar(FITTED_PAR, found) };
}
