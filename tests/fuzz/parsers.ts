import assert from "node:assert/strict";
import { CodedError } from "../../lib/errors.ts";
import { readAccel, readAccelPeaks, readCandRecords } from "../../lib/formats/presto/accel.ts";
import { readEventTimes, readTim } from "../../lib/formats/timing/arrival_times.ts";
import { readBestprof } from "../../lib/formats/folds/bestprof.ts";
import { readBirds } from "../../lib/formats/presto/birds.ts";
import { readCandidatesFile } from "../../lib/candidates/candidate.ts";
import { parseDdplan } from "../../lib/formats/presto/ddplan.ts";
import { findFileKind } from "../../lib/formats/file_kind.ts";
import { readInf } from "../../lib/formats/presto/inf.ts";
import { readMask } from "../../lib/formats/presto/mask.ts";
import { readPar } from "../../lib/formats/timing/par.ts";
import { formatModel, timingModel } from "../../lib/formats/timing/par_writer.ts";
import { readPfd } from "../../lib/formats/folds/pfd.ts";
import { readPeriods } from "../../lib/formats/timing/periods.ts";
import { readPolycos } from "../../lib/formats/timing/polycos.ts";
import { readTemplate } from "../../lib/formats/folds/profile.ts";
import { parseProgress } from "../../lib/formats/presto/progress_lines.ts";
import { readGroups } from "../../lib/formats/pulses/pulse_groups.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { channelMedians, readRfiStats } from "../../lib/formats/presto/rfi_stats.ts";
import { readOrbitCandidates } from "../../lib/formats/presto/search_bin.ts";
import { findSeriesFault } from "../../lib/formats/presto/series.ts";
import { summariseSpectrum } from "../../lib/formats/presto/series_summary.ts";
import { readSinglepulse } from "../../lib/formats/pulses/singlepulse.ts";
import { readSpd } from "../../lib/formats/pulses/spd.ts";
import { parseKeyValues, readText } from "../../lib/formats/text.ts";
import { readChannelList, readWeights } from "../../lib/formats/presto/weights.ts";
import { parseToas } from "../../lib/presto/toas.ts";
import { makeHome } from "../support/home.ts";
import { damage, damaged } from "./damage.ts";
import { writeSamples } from "./samples.ts";

async function readAndRewritePar(path) {
  const par = await readPar(path);
  assert.doesNotMatch(formatModel(timingModel(par, "tempo2")), /^(?!PSRJ).*(NaN|Infinity)/m);
  return par;
}

async function readProgramOutput(path) {
  const text = await readText(path);
  return [parseDdplan(text), parseProgress(text), parseKeyValues(text), parseToas(text)];
}

async function readRaw(path) {
  const observation = await readObservation(path);
  using spectra = await observation.open();
  const count = Math.min(observation.numSamples, 8);
  const ends = [
    await spectra.read(0, count),
    await spectra.read(observation.numSamples - count, count),
  ];
  return { observation, ends };
}

/** rfifind itself writes NaN for a dead channel, so the cells may hold it. */
async function readStats(path) {
  const stats = await readRfiStats(path);
  return [stats.powers, stats.means, stats.deviations].map((cells) => channelMedians(stats, cells));
}

/** Each sample's reader. It gets the damaged file, and a way to the others, which are whole. */
const READERS = {
  "a.fil": readRaw,
  "unusual.fil": readRaw,
  "series.fil": readRaw,
  "a.fits": readRaw,
  "unusual.fits": readRaw,
  "a.mask": readMask,
  "a.stats": readStats,
  "a.pfd": readPfd,
  "a.spd": readSpd,
  "pickled.spd": readSpd,
  "a.par": readAndRewritePar,
  "ell1.par": readAndRewritePar,
  "a.polycos": readPolycos,
  "a.tim": readTim,
  "a.periods": readPeriods,
  "a.events": readEventTimes,
  "a.zapchans": readChannelList,
  "a.birds": readBirds,
  "a.zaplist": readBirds,
  "a.weights": readWeights,
  "a.prof": readTemplate,
  "a.gaussians": readTemplate,
  "series.inf": readInf,
  "series.dat": findSeriesFault,
  "series.fft": (path) => summariseSpectrum(path, Math.max(1, Deno.statSync(path).size >> 3)),
  "series.singlepulse": readSinglepulse,
  "series.bestprof": readBestprof,
  "series_ACCEL_0": (path) => readAccel(path),
  "series_ACCEL_0.cand": async (path, other) => [
    await readCandRecords(path),
    await readAccel(other("series_ACCEL_0"), path),
  ],
  "series_ACCEL_0.txtcand": readAccelPeaks,
  "groups.txt": readGroups,
  "ddplan.txt": readProgramOutput,
  "orbits.cand": (path, other) => readOrbitCandidates(path, other("orbits.txt")),
  "candidates.json": readCandidatesFile,
};

function assertFinite(value, where) {
  if (typeof value === "number") assert.ok(Number.isFinite(value), `${where} is ${value}`);
  if (typeof value !== "object" || value === null) return;
  if (ArrayBuffer.isView(value) && value.every(Number.isFinite)) return;
  for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
    assertFinite(item, `${where}.${key}`);
  }
}

/** Passes a refusal that a user can act on. */
export function allowCoded(error) {
  if (!(error instanceof CodedError) || error.code === "INTERNAL_ERROR") throw error;
  assert.ok(error.message.length < 2000, `a message of ${error.message.length} characters`);
}

export async function fuzzParsers(check, harms = damage) {
  await using home = await makeHome();
  const samples = await writeSamples(home);
  const other = (name) => home.path("data", name);
  for (const [name, read] of Object.entries(READERS)) {
    assertFinite(await read(other(name), other), name);
    const path = home.path(name);
    await check(name, harms, async (harm) => {
      Deno.writeFileSync(path, damaged(samples.get(name), harm));
      await findFileKind(path, name).catch(allowCoded);
      assertFinite(await read(path, other).catch(allowCoded), name);
    });
  }
}
