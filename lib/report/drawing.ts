import type { Settings } from "../config/settings.ts";
import { readMask } from "../formats/presto/mask.ts";
import { readPfd } from "../formats/folds/pfd.ts";
import { readRfiStats } from "../formats/presto/rfi_stats.ts";
import { readSpd } from "../formats/pulses/spd.ts";
import { endsWithSyntheticMark } from "../formats/synthetic.ts";
import { readAllEvents } from "../presto/pulse_events.ts";
import { PathGuard } from "../runs/path_guard.ts";
import { byInterest, type Listed } from "../candidates/listed.ts";
import type { Findings } from "./findings/findings.ts";
import { fileNamed, type Product, type RunFile, type RunFolder } from "../runs/run_folders.ts";
import * as plots from "./plots/index.ts";

/** Of candidates with no fold or cut-out, this many are drawn from their numbers or the data. */
const DRAWN_WITHOUT_EVIDENCE = 5;

export const DRAWABLE_NAME = /\.(pfd|spd|mask)$/;

const EVENTS_NAME = /\.singlepulse(\.gz)?$/;
const EVENT_SEARCHES = ["single_pulse_search", "single_pulse_diagnostic"];

/** For each run that searched for pulses, one file that stands for the plot of all its events. */
export function eventProducts(folders: RunFolder[]): Product[] {
  return folders.filter(({ manifest }) => EVENT_SEARCHES.includes(manifest?.tool ?? ""))
    .flatMap((folder) => {
      const first = folder.files.find(({ name }) => EVENTS_NAME.test(name));
      return first ? [{ ...first, name: "events.singlepulse", folder }] : [];
    });
}

/** A fold, a burst, events or a mask, from the product itself: PostScript is never run on the host. */
export async function drawProduct(
  { name, path }: RunFile,
  folder: RunFolder | null,
  options: plots.PlotOptions,
): Promise<plots.Plot> {
  if (name.endsWith(".spd")) return await plots.drawBurst(await readSpd(path), options);
  if (folder && EVENTS_NAME.test(name)) {
    const events = await readAllEvents(folder.files.filter((file) => EVENTS_NAME.test(file.name)));
    return await plots.drawEvents(events, { ...options, title: `Events of ${folder.id}` });
  }
  if (!name.endsWith(".mask")) {
    const isSynthetic = options.isSynthetic || await endsWithSyntheticMark(path);
    return await plots.drawFold(await readPfd(path), { ...options, isSynthetic });
  }
  const statsFile = folder && fileNamed(folder, name.replace(/mask$/, "stats"));
  const stats = statsFile ? await readRfiStats(statsFile.path).catch(() => null) : null;
  return await plots.drawMask(await readMask(path), stats, options);
}

/** Those worth a picture, the most interesting first. */
export function drawableCandidates({ candidates }: Findings): Listed[] {
  return candidates.toSorted(byInterest).filter(({ evidence, source_stage, verdict }, at) =>
    evidence || (source_stage === "search" && (verdict === "strong" || at < DRAWN_WITHOUT_EVIDENCE))
  );
}

export function drawListed(
  settings: Settings,
  { searches }: Findings,
  candidate: Listed,
): Promise<plots.Plot> {
  const { evidence, input_file } = candidate;
  const options = {
    title: plots.candidateTitle(candidate),
    subtitle: input_file ?? candidate.source_file,
    isSynthetic: candidate.synthetic,
    dataName: input_file,
    measured: candidate.source_stage === "search" ? candidate : undefined,
  };
  if (evidence) return drawProduct(evidence, null, options);
  const { stored, candidates } = searches.find((s) => s.candidates.includes(candidate))!;
  const place = {
    runId: stored.runId,
    inputFiles: stored.input_files,
    guard: new PathGuard(settings),
  };
  return plots.drawCandidate(stored.candidates[candidates.indexOf(candidate)], place, options);
}
