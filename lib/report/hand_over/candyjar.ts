import type { Listed } from "../../candidates/listed.ts";
import type { Settings } from "../../config/settings.ts";
import { beamWidthDeg } from "../../observation/beam.ts";
import { mjdOf } from "../../observation/epoch.ts";
import {
  centreMhz,
  durationS,
  type Observation,
  observedBand,
} from "../../observation/observation.ts";
import { formatPosition, galacticDeg } from "../../observation/sky.ts";
import { orSkipped } from "../../runs/run_folders.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { drawListed } from "../drawing.ts";
import type { Plot } from "../plots/figure.ts";
import type { Report } from "../report.ts";
import { utcOf } from "../tables.ts";
import { type Handed, handedOver, middleMjdOf, spinAtMiddle } from "./search_data.ts";

type Row = Record<string, string | number>;

/** A beam, under the name by which its pointing's metafile lists it. */
type NamedBeam = Handed & { id: number; name: string };

/** CandyJar splits at every comma, knows no quotes, and takes a line with these words for the header. */
function plain(text: string): string {
  return text.replace(/[^\w+./:\\-]+/g, "_").replace(/(utc|pointing)_(?=start|id)/g, "$1-");
}

function utcSecondOf({ observation }: Handed): string {
  return utcOf(mjdOf(observation.start)).slice(0, 19);
}

/** In the form of MeerKAT's APSUSE. Without one, CandyJar asks for the pointing on its command line. */
function formatMetafile(beams: NamedBeam[]): string {
  const [{ observation: first }] = beams;
  const { numChannels, channelWidthMhz } = observedBand(first);
  const target = (seen: Observation): string =>
    [plain(seen.sourceName) || "unknown", "radec", ...Object.values(formatPosition(seen.position))]
      .join(",");
  const radiusDeg = beamWidthDeg(first) / 2;
  return JSON.stringify({
    ...{ project_name: "presto-mcp", sb_id: beams[0].runId, output_dir: "" },
    utc_start: utcSecondOf(beams[0]).replaceAll("-", "/").replace("T", " "),
    centre_frequency: 1e6 * centreMhz(first),
    bandwidth: 1e6 * numChannels * channelWidthMhz,
    ...{ coherent_tsamp: first.sampleTimeS, incoherent_tsamp: first.sampleTimeS },
    beamshape: JSON.stringify({ x: radiusDeg, y: radiusDeg, angle: 0 }),
    boresight: target(first),
    beams: Object.fromEntries(beams.map(({ name, observation }) => [name, target(observation)])),
  });
}

function beamColumns(beam: NamedBeam): Row {
  const { observation } = beam;
  const { longitude, latitude } = galacticDeg(observation.position ?? { raDeg: 0, decDeg: 0 });
  return {
    ...{
      beam_id: beam.id,
      beam_name: beam.name,
      source_name: plain(observation.sourceName) || "unknown",
    },
    ...{
      ...formatPosition(observation.position),
      gl: longitude.toFixed(4),
      gb: latitude.toFixed(4),
    },
    ...{ mjd_start: mjdOf(observation.start), utc_start: utcSecondOf(beam) },
    ...{ pepoch: middleMjdOf(observation), tobs: durationS(observation) },
    filterbank_path: plain(beam.inputFiles[0]),
  };
}

/** As from PulsarX, the spin is the one that is seen, and a rising frequency is a negative acceleration. */
function candidateColumns(candidate: Listed, beam: Handed): Row {
  const { frequencyHz, derivativeHzS } = spinAtMiddle(candidate, beam);
  const accelerationError = candidate.acceleration_error_m_s2 ?? 0;
  const measured = {
    f0: [frequencyHz, (candidate.period_error_sec ?? 0) * frequencyHz ** 2],
    f1: [derivativeHzS, accelerationError * frequencyHz / SPEED_OF_LIGHT_M_S],
    acc: [0 - SPEED_OF_LIGHT_M_S * derivativeHzS / frequencyHz, accelerationError],
    dm: [candidate.dm!, candidate.dm_error ?? 0],
  };
  const searched = Math.max(0, ...candidate.dm_curve.map(([, sigma]) => sigma));
  return {
    ...Object.fromEntries(
      Object.entries(measured).flatMap(([name, [value, error]]) => [
        [`${name}_user`, value],
        [`${name}_opt`, value],
        [`${name}_opt_err`, error],
      ]),
    ),
    ...{ sn_fft: searched || candidate.snr_or_sigma, sn_fold: candidate.snr_or_sigma },
  };
}

/** Every folded candidate, with its picture. import_labels finds it again by the picture's name. */
export async function publishForCandyJar(report: Report, settings: Settings): Promise<void> {
  const { bundle, findings } = report;
  const searches = handedOver(report, ({ evidence }) => evidence?.name.endsWith(".pfd") ?? false);
  const total = searches.reduce((sum, { candidates }) => sum + candidates.length, 0);
  const rows: Row[] = [];
  // CandyJar shows all that began in one second as one pointing.
  for (const [at, together] of [...Map.groupBy(searches, utcSecondOf).values()].entries()) {
    const beams = together.map((search) => {
      const id = searches.indexOf(search) + 1;
      return { ...search, id, name: `cfbf${String(id).padStart(5, "0")}` };
    });
    const pointing = { pointing_id: at + 1, metafile_path: `metafiles/${at + 1}.meta` };
    await bundle.publish("hand_over", `candyjar/${pointing.metafile_path}`, formatMetafile(beams));
    for (const beam of beams) {
      for (const candidate of beam.candidates) {
        report.onProgress("drawing candidates", rows.length, total);
        const draw = (): Promise<Plot> => drawListed(settings, findings, candidate);
        const plot = await orSkipped(candidate.evidence!.relativePath, bundle.warnings, draw);
        if (!plot) continue;
        const png_path = `plots/${beam.runId}_${candidate.source_candidate_id}.png`;
        await bundle.publish("hand_over", `candyjar/${png_path}`, plot.png, candidate);
        rows.push({
          ...pointing,
          ...beamColumns(beam),
          ...candidateColumns(candidate, beam),
          png_path,
        });
      }
    }
  }
  if (rows.length === 0) return;
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) =>
    `${cells.join(",")}\n`
  );
  await bundle.publish("hand_over", "candyjar/candidates.csv", lines.join(""));
  bundle.notes.push(
    "Open the folder candyjar in CandyJar. presto_import_labels reads what it saves.",
  );
}
