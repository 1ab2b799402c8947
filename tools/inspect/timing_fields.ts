import { readEventTimes } from "../../lib/formats/timing/arrival_times.ts";
import { readPar } from "../../lib/formats/timing/par.ts";
import { readPolycos } from "../../lib/formats/timing/polycos.ts";
import { extent } from "../../lib/formats/pulses/pulse_groups.ts";
import { parseNumber, wordsOf } from "../../lib/formats/text.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";
import { positionFields } from "../../lib/observation/sky.ts";
import { openTim } from "../../lib/presto/tim_input.ts";
import { SECONDS_PER_DAY } from "../../lib/signal/constants.ts";
import { tidy } from "../header_fields.ts";
import type { Fields, Inspection } from "./inspection.ts";

export async function parFields({ file, warnings }: Inspection): Promise<Fields> {
  const par = await readPar(file.path);
  warnings.push(...par.lines.warnings);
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
  const sets = await readPolycos(file.path);
  const [head, spin] = sets[0].lines.map((line) => wordsOf(line).map(parseNumber));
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

export async function toasFields({ file, guard, warnings }: Inspection): Promise<Fields> {
  const tim = await openTim(file, guard);
  warnings.push(...tim.warnings);
  const toas = tim.toas.map((toa) => ({ ...toa, mjd: mjdOf(toa.time) }));
  const [[first_mjd, last_mjd], [low_mhz, high_mhz], [min_error_us, max_error_us]] =
    (["mjd", "frequencyMhz", "errorUs"] as const).map((key) => extent(toas, key));
  return {
    num_toas: toas.length,
    ...{ first_mjd, last_mjd, low_mhz, high_mhz, min_error_us, max_error_us },
    sites: [...new Set(toas.map(({ site }) => site))],
  };
}

export async function eventsFields({ file }: Inspection): Promise<Fields> {
  const times = Float64Array.from(await readEventTimes(file.path)).sort();
  return { event_count: times.length, first_time: times[0], last_time: times.at(-1) };
}
