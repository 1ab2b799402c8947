import { readPar } from "../../lib/formats/par.ts";
import { parsePolycos } from "../../lib/formats/polycos.ts";
import { badFile, parseNumber, readText } from "../../lib/formats/text.ts";
import { type Fields, type Inspection, positionFields, tidy } from "./inspection.ts";
import { SECONDS_PER_DAY } from "../../lib/signal/constants.ts";

const MAX_LIST_BYTES = 128 * 2 ** 20;

export async function parFields({ file }: Inspection): Promise<Fields> {
  const par = await readPar(file.path);
  const { orbit, orbitalPeriodS } = par;
  return {
    pulsar_name: par.name,
    period_s: par.periodS,
    frequency_hz: par.frequencyHz,
    frequency_derivative_hz_s: par.frequencyDerivative,
    epoch_mjd: par.epochMjd,
    dm: par.dm,
    ...positionFields(par.position),
    time_scale: par.timeScale,
    is_binary: par.isBinary,
    ...par.isBinary && {
      binary_model: par.binaryModel,
      orbital_period_days: orbitalPeriodS && tidy(orbitalPeriodS / SECONDS_PER_DAY),
      projected_semi_major_axis_lt_s: orbit?.semiMajorAxisLtS ?? null,
      eccentricity: orbit?.eccentricity ?? null,
    },
  };
}

export async function polycosFields({ file }: Inspection): Promise<Fields> {
  const sets = parsePolycos(file.path, await readText(file.path));
  if (sets.length === 0) throw badFile(file.name, "holds no polycos");
  const [head, spin] = sets[0].lines.map((line) => line.trim().split(/\s+/).map(parseNumber));
  return {
    pulsar_name: sets[0].pulsar,
    num_sets: sets.length,
    first_mid_mjd: sets[0].midMjd,
    last_mid_mjd: sets[sets.length - 1].midMjd,
    frequency_hz: spin[1],
    dm: head[4] ?? null,
    span_minutes: sets[0].spanMinutes,
    num_coefficients: spin[4],
    observing_mhz: spin[5] ?? null,
  };
}

async function readRows({ file }: Inspection): Promise<string[][]> {
  const lines = (await readText(file.path, MAX_LIST_BYTES)).split("\n");
  return lines.map((line) => line.split("#")[0].trim().split(/\s+/)).filter(([first]) => first);
}

function ends(values: number[]): [first: number, last: number] {
  const sorted = Float64Array.from(values).sort();
  return [sorted[0], sorted[sorted.length - 1]];
}

/** Tempo2's format: name, MHz, MJD, error in microseconds, site. Other lines are commands. */
export async function toasFields(inspection: Inspection): Promise<Fields> {
  const toas = (await readRows(inspection)).filter((row) =>
    row[0] !== "C" && row.length >= 5 && row.slice(1, 4).every((cell) => parseNumber(cell) !== null)
  );
  if (toas.length === 0) {
    throw badFile(inspection.file.name, "holds no arrival times in Tempo2's format");
  }
  const [mhz, mjds, errors] = [1, 2, 3].map((at) => ends(toas.map((row) => parseNumber(row[at])!)));
  return {
    num_toas: toas.length,
    first_mjd: mjds[0],
    last_mjd: mjds[1],
    low_mhz: mhz[0],
    high_mhz: mhz[1],
    min_error_us: errors[0],
    max_error_us: errors[1],
    sites: [...new Set(toas.map((row) => row[4]))],
  };
}

export async function eventsFields(inspection: Inspection): Promise<Fields> {
  const times = (await readRows(inspection)).map(([time]) => parseNumber(time));
  if (times.length === 0 || times.includes(null)) {
    throw badFile(inspection.file.name, "is no list of events: each line must begin with a time");
  }
  const [first_time, last_time] = ends(times as number[]);
  return { event_count: times.length, first_time, last_time };
}
