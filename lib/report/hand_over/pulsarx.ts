import type { Listed } from "../../candidates/listed.ts";
import type { Settings } from "../../config/settings.ts";
import { fileStem } from "../bundle/folder.ts";
import type { Report } from "../report.ts";
import { handedOver, middleMjdOf, openSearched, spinAtMiddle } from "./search_data.ts";

/**
 * A list for each search, since psrfold_fil folds one observation. It does not barycentre, and takes
 * F0 to hold at the middle of the data. With F1 given it works the acceleration out itself.
 */
export async function publishForPulsarx(report: Report, settings: Settings): Promise<void> {
  const isWanted = ({ period_sec, verdict }: Listed): boolean =>
    period_sec !== null && verdict !== "interference";
  for (const search of handedOver(report, isWanted)) {
    const data = await openSearched(report, settings, search);
    if (!data) continue;
    const lines = search.candidates.flatMap((candidate, at) => {
      const { frequencyHz, derivativeHzS } = spinAtMiddle(candidate, search);
      const row = [at + 1, candidate.dm, 0, frequencyHz, derivativeHzS, candidate.snr_or_sigma];
      return [`# ${candidate.source_candidate_id}, ${candidate.verdict}`, row.join(" ")];
    });
    const path = `pulsarx/${fileStem(search.inputFiles[0])}_${search.runId}.cands`;
    const head = [`#Pepoch ${middleMjdOf(data)}`, "#id dm acc F0 F1 S/N"];
    const about = { source_file: search.inputFiles[0] };
    await report.bundle.publish("hand_over", path, `${[...head, ...lines].join("\n")}\n`, about);
  }
  report.bundle.notes.push(
    "Give each list to `psrfold_fil --candfile`, with the whole of its observation.",
  );
}
