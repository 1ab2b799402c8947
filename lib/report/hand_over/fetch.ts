import { stringify } from "csv-stringify/browser/esm/sync";
import type { Listed } from "../../candidates/listed.ts";
import type { Settings } from "../../config/settings.ts";
import { quote } from "../../errors.ts";
import type { Recording } from "../../formats/recording.ts";
import { secondsBetween } from "../../observation/epoch.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { Report } from "../report.ts";
import { handedOver, openSearched } from "./search_data.ts";

const COLUMNS = ["file", "snr", "stime", "width", "dm", "label", "chan_mask_path", "num_files"];
/** your_candmaker.py tells a file's format by these alone. */
const READABLE_NAME = /\.(fil|fits|sf)$/;

/** It joins no filterbanks, so a burst is given in the part that holds it. */
function rowOf(burst: Listed, data: Recording): unknown[] {
  const startS = ({ start }: Recording): number => secondsBetween(data.start, start);
  const part = data.parts?.findLast((one) => startS(one) <= burst.time_sec!) ?? data;
  // It dedisperses to a file's first channel, also where that is the lowest.
  const delayS = part.isAscending ? sweepS(part, burst.dm!) : 0;
  const timeS = burst.time_sec! - startS(part) + delayS;
  const logWidth = Math.max(0, Math.round(Math.log2((burst.width_sec ?? 0) / part.sampleTimeS)));
  return [
    part.files[0],
    burst.snr_or_sigma.toFixed(2),
    timeS.toFixed(6),
    logWidth,
    burst.dm,
    0,
    "",
    1,
  ];
}

/** The list from which your_candmaker.py cuts the images that FETCH classifies. */
export async function publishForFetch(report: Report, settings: Settings): Promise<void> {
  const { bundle } = report;
  const rows: unknown[][] = [];
  for (
    const search of handedOver(report, ({ candidate_type }) => candidate_type === "single_pulse")
  ) {
    const data = await openSearched(report, settings, search);
    if (!data) continue;
    const misnamed = data.files.find((path) => !READABLE_NAME.test(path));
    if (misnamed) {
      bundle.warnings.push(`FETCH needs ${quote(misnamed)} to end in .fil, .fits or .sf.`);
    }
    rows.push(...search.candidates.map((burst) => rowOf(burst, data)));
  }
  await bundle.publish("hand_over", "fetch/cand.csv", stringify([COLUMNS, ...rows]));
  bundle.notes.push("Run `your_candmaker.py -c fetch/cand.csv`, and then FETCH's predict.py.");
}
