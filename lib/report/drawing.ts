import type { Settings } from "../config/settings.ts";
import { readMask } from "../formats/presto/mask.ts";
import { readPfd } from "../formats/folds/pfd.ts";
import { readRfiStats } from "../formats/presto/rfi_stats.ts";
import { readSpd } from "../formats/pulses/spd.ts";
import { endsWithSyntheticMark } from "../formats/synthetic.ts";
import { readAllEvents } from "../presto/pulse_events.ts";
import { PathGuard } from "../runs/path_guard.ts";
import { byInterest, type ReportCandidate } from "./findings/candidate.ts";
import type { Findings } from "./findings/findings.ts";
import { fileNamed, type Product, type Source, type SourceFile } from "./findings/sources.ts";
import * as plots from "./plots/index.ts";

/** Of candidates with no fold or cut-out, this many are drawn from their numbers or the data. */
const DRAWN_WITHOUT_EVIDENCE = 5;

export const DRAWABLE_NAME = /\.(pfd|spd|mask)$/;

const EVENTS_NAME = /\.singlepulse(\.gz)?$/;
const EVENT_SEARCHES = ["single_pulse_search", "single_pulse_diagnostic"];

/** For each run that searched for pulses, one file that stands for the plot of all its events. */
export function eventProducts(sources: Source[]): Product[] {
  return sources.filter(({ manifest }) => EVENT_SEARCHES.includes(manifest?.tool ?? ""))
    .flatMap((source) => {
      const first = source.files.find(({ name }) => EVENTS_NAME.test(name));
      return first ? [{ ...first, name: "events.singlepulse", source }] : [];
    });
}

/** A fold, a burst, events or a mask, from the product itself: PostScript is never run on the host. */
export async function drawProduct(
  { name, path }: SourceFile,
  source: Source | null,
  options: plots.PlotOptions,
): Promise<plots.Plot> {
  if (name.endsWith(".spd")) return await plots.drawBurst(await readSpd(path), options);
  if (source && EVENTS_NAME.test(name)) {
    const events = await readAllEvents(source.files.filter((file) => EVENTS_NAME.test(file.name)));
    return await plots.drawEvents(events, { ...options, title: `Events of ${source.id}` });
  }
  if (!name.endsWith(".mask")) {
    const isSynthetic = options.isSynthetic || await endsWithSyntheticMark(path);
    return await plots.drawFold(await readPfd(path), { ...options, isSynthetic });
  }
  const statsFile = source && fileNamed(source, name.replace(/mask$/, "stats"));
  const stats = statsFile ? await readRfiStats(statsFile.path).catch(() => null) : null;
  return await plots.drawMask(await readMask(path), stats, options);
}

/** Those worth a picture, the most interesting first. */
export function drawableCandidates({ candidates }: Findings): ReportCandidate[] {
  return candidates.toSorted(byInterest).filter(({ evidence, source_stage, verdict }, at) =>
    evidence || (source_stage === "search" && (verdict === "strong" || at < DRAWN_WITHOUT_EVIDENCE))
  );
}

export function drawReportCandidate(
  settings: Settings,
  { searches }: Findings,
  candidate: ReportCandidate,
): Promise<plots.Plot> {
  const { evidence, input_file } = candidate;
  const options = {
    title: plots.candidateTitle(candidate),
    subtitle: input_file ?? candidate.source_file,
    isSynthetic: candidate.synthetic,
  };
  if (evidence) return drawProduct(evidence, null, options);
  const { source, stored, candidates } = searches.find((s) => s.candidates.includes(candidate))!;
  const place = {
    runId: source.id,
    inputFiles: stored.input_files,
    guard: new PathGuard(settings),
  };
  return plots.drawCandidate(stored.candidates[candidates.indexOf(candidate)], place, options);
}
