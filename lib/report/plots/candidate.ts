import { CodedError } from "../../errors.ts";
import type { StoredCandidate } from "../../candidates/candidate.ts";
import { readPfd } from "../../formats/folds/pfd.ts";
import { isRawData } from "../../formats/raw/raw_data.ts";
import { readSpd } from "../../formats/pulses/spd.ts";
import { cutSpd } from "../../formats/pulses/spd_cut.ts";
import { openParts } from "../../presto/raw_data.ts";
import { openTimeSeries } from "../../presto/series.ts";
import type { PathGuard } from "../../runs/path_guard.ts";
import { drawBurst } from "./burst.ts";
import { box, dataFact, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { drawFold } from "./fold.ts";
import {
  DM_LABEL,
  DM_UNIT,
  factsOf,
  measuredText,
  periodText,
  type Range,
  rangeOf,
  tellFacts,
  timeText,
} from "./numbers.ts";
import { drawSeries } from "./series.ts";
import { BLUE, MUTED } from "./svg.ts";

const SERIES_REACH_WIDTHS = 40;
const SUBTITLE_CHARACTERS = 140;

/** Where a search's evidence and data are to be found. */
interface CandidateSource {
  runId: string;
  /** As in its candidates.json. */
  inputFiles: string[];
  guard: PathGuard;
}

export function candidateTitle(
  { candidate_id, verdict, snr_or_sigma, known_source }:
    & Pick<StoredCandidate, "candidate_id" | "snr_or_sigma" | "known_source">
    & { verdict: string },
): string {
  const known = known_source ? `, matches ${known_source}` : "";
  return `${candidate_id}: ${verdict}, ${snr_or_sigma.toFixed(1)} σ${known}`;
}

function reasonsThatFit(reasons: string[]): string {
  const line = (count: number): string => reasons.slice(0, count).join(" · ");
  let count = reasons.length;
  while (count > 1 && line(count).length > SUBTITLE_CHARACTERS) count--;
  return count < reasons.length ? `${line(count)} · ${reasons.length - count} more` : line(count);
}

function drawNumbers(candidate: StoredCandidate, why: string, options: PlotOptions): Promise<Plot> {
  const { dm, snr_or_sigma, period_sec, acceleration_m_s2, time_sec, width_sec } = candidate;
  const figure = new Figure(620, candidate.candidate_id, options);
  const curve = candidate.dm_curve.length ? candidate.dm_curve : [[dm, snr_or_sigma]];
  const points = curve.toSorted((a, b) => a[0] - b[0]);
  const [dms, sigmas] = [0, 1].map((column) => points.map((point) => point[column]));
  figure.panel(
    box(90, 95, 740, 460),
    { range: rangeOf([dm, ...dms]), label: DM_LABEL },
    { range: [0, rangeOf([0, ...sigmas], 0.08)[1]], label: "Significance (σ)" },
  ).markX(dm).line(dms, sigmas).dots(points.map(([x, y]) => ({ x, y, radius: 2.5, colour: BLUE })));
  const facts = factsOf([
    period_sec !== null && ["Period", periodText(period_sec, candidate.period_error_sec)],
    time_sec !== null && ["Time", `${time_sec.toFixed(4)} s`],
    ["DM", `${measuredText(dm, candidate.dm_error)} ${DM_UNIT}`],
    ["Significance", `${snr_or_sigma.toFixed(1)} σ`],
    acceleration_m_s2 !== null &&
    [
      "Acceleration",
      `${measuredText(acceleration_m_s2, candidate.acceleration_error_m_s2, 3)} m/s²`,
    ],
    width_sec !== null && ["Width", timeText(width_sec, 2)],
    dataFact("", options),
  ]);
  figure.facts(box(855, 95, 335, 460), facts);
  figure.write(90, 88, why, { size: 14, colour: MUTED, maxWidth: 1090 });
  return figure.finish(`${why} Significance against DM only: ${tellFacts(facts)}.`);
}

async function drawFromData(
  { time_sec, width_sec, dm, snr_or_sigma, dm_curve, band_mhz: bandMhz }: StoredCandidate,
  { inputFiles, guard }: CandidateSource,
  options: PlotOptions,
): Promise<Plot> {
  const first = await guard.resolve(inputFiles[0]);
  const [timeS, widthS] = [time_sec ?? 0, width_sec ?? 0];
  if (!await isRawData(first.path)) {
    const { inf } = await openTimeSeries(first, guard);
    const reachS = SERIES_REACH_WIDTHS * Math.max(widthS, inf.sampleTimeS);
    const windowS: Range = [timeS - reachS, timeS + reachS];
    return await drawSeries(first.path, inf, { ...options, windowS });
  }
  const observation = await openParts(guard, inputFiles);
  const events = dm_curve.map(([dm, sigma]) => ({ dm, sigma, timeS, widthS }));
  return await drawBurst(
    await cutSpd(observation, { timeS, widthS, dm, sigma: snr_or_sigma, bandMhz, events }),
    options,
  );
}

/** From its evidence file, else from the data, else from its numbers; the summary says which. */
export async function drawCandidate(
  candidate: StoredCandidate,
  source: CandidateSource,
  givenOptions: PlotOptions = {},
): Promise<Plot> {
  const { evidence_file } = candidate;
  const options = {
    title: candidateTitle(candidate),
    subtitle: reasonsThatFit(candidate.reasons),
    dataName: source.inputFiles[0],
    measured: candidate,
    ...givenOptions,
  };
  try {
    if (evidence_file) {
      const { path } = await source.guard.resolve(`${source.runId}/artifacts/${evidence_file}`);
      return evidence_file.endsWith(".spd")
        ? await drawBurst(await readSpd(path), options)
        : await drawFold(await readPfd(path), options);
    }
    if (candidate.candidate_type === "single_pulse" && source.inputFiles.length > 0) {
      return await drawFromData(candidate, source, options);
    }
  } catch (error) {
    if (!(error instanceof CodedError) || error.code === "INVALID_ARGUMENT") throw error;
    return await drawNumbers(candidate, `Its data cannot be shown: ${error.problem}.`, options);
  }
  const why = candidate.period_sec ? "It was not folded." : "Its data were not kept.";
  return await drawNumbers(candidate, why, options);
}
