import { readAccel, readCandRecords } from "../../lib/formats/presto/accel.ts";
import { readBestprof } from "../../lib/formats/folds/bestprof.ts";
import { readInf } from "../../lib/formats/presto/inf.ts";
import { durationS, frameName } from "../../lib/observation/observation.ts";
import { bestProfile, foldDm, readPfd } from "../../lib/formats/folds/pfd.ts";
import { readTemplate } from "../../lib/formats/folds/profile.ts";
import { tidySexagesimal } from "../../lib/observation/sky.ts";
import { tidy } from "../header_fields.ts";
import { accelRow } from "../periodic/accelsearch.ts";
import { type Fields, type Inspection, LISTED } from "./inspection.ts";
import { highChannelMhz } from "../../lib/formats/presto/rising_band.ts";

/** `period_s` is barycentric where the fold has such a period, as for a .bestprof. */
export async function pfdFields({ file }: Inspection): Promise<Fields> {
  const pfd = await readPfd(file.path);
  const { cube, topocentric, barycentric, lowChannelMhz } = pfd;
  const { reducedChi2, lengthS } = bestProfile(pfd);
  const [period_s, period_derivative] = barycentric[0] > 0 ? barycentric : topocentric;
  return {
    period_s,
    period_derivative,
    frame: frameName(barycentric[0] > 0),
    period_topo_s: topocentric[0] || null,
    period_bary_s: barycentric[0] || null,
    dm: foldDm(pfd),
    reduced_chi2: tidy(reducedChi2, 8),
    candidate: pfd.candidate,
    data_file: pfd.dataFile,
    telescope: pfd.telescope,
    ra: tidySexagesimal(pfd.ra),
    dec: tidySexagesimal(pfd.dec),
    mjd_start: pfd.topocentricMjd || pfd.barycentricMjd,
    seconds_folded: tidy(lengthS, 9),
    num_bins: cube.numBins,
    num_parts: cube.numParts,
    num_subbands: cube.numSubbands,
    ...pfd.numChannels > 1 && {
      num_channels: pfd.numChannels,
      low_channel_mhz: lowChannelMhz,
      high_channel_mhz: highChannelMhz(pfd),
    },
  };
}

export async function bestprofFields({ file }: Inspection): Promise<Fields> {
  const found = await readBestprof(file.path);
  const { spin, topocentric, barycentric } = found;
  return {
    period_s: spin.periodS,
    period_error_s: spin.periodErrorS,
    period_derivative: spin.periodDerivative,
    frame: frameName(barycentric !== null),
    period_topo_s: topocentric?.periodS ?? null,
    period_bary_s: barycentric?.periodS ?? null,
    dm: found.dm,
    reduced_chi2: found.reducedChi2,
    sigma: found.sigma || null,
    candidate: found.candidate,
    telescope: found.telescope,
    seconds_folded: tidy(found.samplesFolded * found.sampleTimeS, 9),
    num_bins: found.profile.length,
  };
}

export async function profileFields({ file }: Inspection): Promise<Fields> {
  const values = await readTemplate(file.path);
  const [min, max] = [Math.min(...values), Math.max(...values)];
  return { num_bins: values.length, min, max, peak_phase: values.indexOf(max) / values.length };
}

export async function accelFields({ file, guard }: Inspection): Promise<Fields> {
  const records = await guard.sibling(file, (name) => `${name}.cand`);
  const { inf, candidates } = await readAccel(file.path, records?.path);
  return {
    dm: inf.radio?.dm ?? null,
    duration_s: tidy(durationS(inf)),
    frame: frameName(inf.isBarycentred),
    cand_count: candidates.length,
    top_candidates: candidates.slice(0, LISTED).map(accelRow),
  };
}

export async function candFields({ file, guard, warnings }: Inspection): Promise<Fields> {
  const records = await readCandRecords(file.path);
  const infFile = await guard.sibling(
    file,
    (name) => name.replace(/(_ACCEL_\d+(_JERK_\d+)?)?\.cand$/i, ".inf"),
  );
  const lengthS = infFile && durationS(await readInf(infFile.path));
  if (!lengthS) {
    warnings.push("Without the .inf of its spectrum, Fourier bins have no frequencies.");
  }
  return {
    cand_count: records.length,
    top_candidates: records.slice(0, LISTED).map(({ r, z }, at) => ({
      cand_num: at + 1,
      r,
      z: tidy(z, 6),
      frequency_hz: lengthS && tidy(r / lengthS, 10),
      period_ms: lengthS && tidy(1000 * lengthS / r, 10),
    })),
  };
}
