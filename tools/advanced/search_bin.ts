import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import type { Inf } from "../../lib/formats/presto/inf.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { readOrbitCandidates } from "../../lib/formats/presto/search_bin.ts";
import { toFlags } from "../../lib/presto/names.ts";
import { openSpectrum, stageSeries } from "../../lib/presto/series.ts";
import { productError } from "../../lib/runs/workspace.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { maybeText, texts } from "../parameters.ts";

// search_bin tries orbits from 300 s up to the length of the data over 1.2.
const SHORTEST_ORBIT_S = 300;
const ORBITS_NEEDED = 1.2;
const [DEFAULT_LOW_HZ, DEFAULT_HIGH_HZ] = [1, 2000];
const [SHORTEST_STRETCH, LONGEST_STRETCH] = [32, 65_536];
// Twice the Doppler shift at 900 km/s, which a pulsar in the tightest of orbits stays under.
const WIDEST_SPREAD = 6e-3;
const LISTED = 20;

const frequency = z.number().min(0).max(5e5).optional();

function searchedBand(inf: Inf, lowHz = DEFAULT_LOW_HZ, highHz = DEFAULT_HIGH_HZ): number[] {
  return [lowHz, Math.min(highHz, 0.5 / inf.sampleTimeS)];
}

/** Planning search_bin's longest transforms takes minutes, so only those of use are asked for. */
function longestStretch(inf: Inf, [lowHz, highHz]: number[]): number {
  const ofUse = 2 ** Math.ceil(Math.log2(Math.max(256, WIDEST_SPREAD * highHz * durationS(inf))));
  const fitting = 2 ** Math.floor(Math.log2((highHz - lowHz) * durationS(inf)));
  return Math.min(ofUse, fitting, LONGEST_STRETCH);
}

export const searchBin: Tool = defineRunTool({
  name: "search_bin",
  description: "Search a spectrum for pulsars whose orbit is shorter than the observation.",
  label: "advanced",
  profiles: ["advanced"],
  needs: { programs: ["search_bin"] },
  files: { fft_file: file(openSpectrum, ".fft") },
  input: { low_hz: frequency, high_hz: frequency },
  echoes: ["fft_file"],
  result: {
    candidate_files: texts,
    top_candidates: z.array(z.object({
      cand_num: z.int(),
      frequency_hz: z.number(),
      period_ms: z.number(),
      period_error_ms: z.number(),
      sigma: z.number(),
      orb_p_s: z.number(),
      note: maybeText,
    })),
    notes: texts,
  },
  check({ fft_file: { file, inf }, low_hz, high_hz }) {
    if (durationS(inf) <= ORBITS_NEEDED * SHORTEST_ORBIT_S) {
      throw invalidArgument(
        `${quote(file.name)} covers ${durationS(inf).toFixed(1)} s, too little for search_bin's ` +
          `shortest orbit of ${SHORTEST_ORBIT_S} s`,
        "Use presto_accelsearch, which suits orbits longer than the data.",
      );
    }
    const band = searchedBand(inf, low_hz, high_hz);
    if (longestStretch(inf, band) >= SHORTEST_STRETCH) return;
    throw invalidArgument(
      `${band.join(" to ")} Hz holds under ${SHORTEST_STRETCH} bins of the spectrum`,
      `Give low_hz below high_hz, within 0 to ${0.5 / inf.sampleTimeS} Hz.`,
    );
  },
  async run({ fft_file, low_hz, high_hz }, run) {
    const band = searchedBand(fft_file.inf, low_hz, high_hz);
    const stem = await stageSeries(run, fft_file);
    const maxfft = longestStretch(fft_file.inf, band);
    const flags = toFlags({ flo: band[0], fhi: band[1], minfft: SHORTEST_STRETCH, maxfft });
    // It exits with 1 when it finds nothing.
    const { stdout } = await run.exec({
      argv: ["search_bin", ...flags, `${stem}.fft`],
      okExitCodes: [0, 1],
    });
    const isEmpty = stdout.includes("Must have at least 1 candidate");
    if (!isEmpty && !stdout.includes("Done.")) throw productError("search_bin did not finish");
    const names = isEmpty ? [] : [`${stem}_bin3.cand`, `${stem}_bin3`];
    for (const name of names) await run.files.keep(name);
    const [candPath, tablePath] = names.map((name) => run.files.artifactPath(name));
    const candidates = isEmpty ? [] : await readOrbitCandidates(candPath, tablePath);
    const longestOrbitS = Math.round(durationS(fft_file.inf) / ORBITS_NEEDED);
    return {
      candidate_files: names,
      top_candidates: candidates.slice(0, LISTED).map((candidate, at) => ({
        cand_num: at + 1,
        frequency_hz: 1 / candidate.spinPeriodS,
        period_ms: 1000 * candidate.spinPeriodS,
        period_error_ms: 1000 * candidate.spinPeriodErrorS,
        sigma: candidate.sigma,
        orb_p_s: candidate.orbitalPeriodS,
        note: candidate.note,
      })),
      notes: [
        `PRESTO's search_bin tried ${band.join(" to ")} Hz and orbits of ${SHORTEST_ORBIT_S} to ` +
        `${longestOrbitS} s, and found ${candidates.length} candidates.`,
        "Sigmas allow for few of the trials: noise alone passes 4.",
      ],
    };
  },
});
