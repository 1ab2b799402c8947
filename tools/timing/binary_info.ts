import { z } from "zod";
import { CodedError, whichApply } from "../../lib/errors.ts";
import { type Inf, readInf } from "../../lib/formats/presto/inf.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { orbitAt, type Par, spinPeriodAtS } from "../../lib/formats/timing/par.ts";
import { openPar, type ParInput } from "../../lib/presto/fold_ephemeris.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import { artifactPath } from "../../lib/runs/uris.ts";
import { SECONDS_PER_DAY } from "../../lib/signal/constants.ts";
import {
  massFunctionMsun,
  observedPeriodRangeS,
  observedPeriodS,
  type Orbit,
  orbitalPhase,
  radialVelocityKmS,
  velocityAmplitudeKmS,
} from "../../lib/signal/motion/orbit.ts";
import { type Call, defineTool, type Tool } from "../define.ts";
import { file, optional } from "../file_parameters.ts";
import { maybeText, texts } from "../parameters.ts";

type Summary = Record<string, string | number | null>;

async function openInf(file: InputFile): Promise<{ file: InputFile; inf: Inf }> {
  return { file, inf: await readInf(file.path) };
}

function describeBinary({ orbit, orbitalPeriodS, lines }: Par): Summary {
  return {
    orbital_period_s: orbitalPeriodS,
    orbital_period_days: orbitalPeriodS && orbitalPeriodS / SECONDS_PER_DAY,
    projected_semi_major_axis_lt_s: lines.number("A1"),
    eccentricity: orbit?.eccentricity ?? lines.number("ECC"),
    longitude_periastron_deg: orbit?.periastronDeg ?? lines.number("OM"),
    epoch_periastron_mjd: lines.number("T0"),
    epoch_asc_node_mjd: lines.number("TASC"),
  };
}

function describeDoppler(periodS: number, orbit: Orbit): Summary {
  const [shortestS, longestS] = observedPeriodRangeS(periodS, orbit);
  return {
    radial_velocity_amplitude_km_s: velocityAmplitudeKmS(orbit),
    observed_period_min_ms: 1000 * shortestS,
    observed_period_max_ms: 1000 * longestS,
    observed_freq_min_hz: 1 / longestS,
    observed_freq_max_hz: 1 / shortestS,
    mass_function_msun: massFunctionMsun(orbit),
  };
}

function describeObservation(par: Par, orbit: Orbit, inf: Inf): Summary {
  const mjd = Number(inf.epochMjd);
  const phase = orbitalPhase(orbit, mjd);
  if (phase === null) return {};
  const periodMsAt = (orbits: number): number =>
    1000 * observedPeriodS(spinPeriodAtS(par, mjd), radialVelocityKmS(orbit, phase + orbits));
  return {
    orbital_phase_at_start: phase,
    period_at_start_ms: periodMsAt(0),
    period_at_end_ms: periodMsAt(durationS(inf) / orbit.periodS),
  };
}

/** A run of its own gives the picture a place, a record and a path that other tools take. */
async function savePlot(
  call: Call,
  { file, par }: ParInput,
  observed: { file: InputFile; inf: Inf } | undefined,
): Promise<string> {
  const name = `${safeStem(stemOf(file.name))}_orbit.png`;
  const runId = await call.jobs.start({
    tool: "binary_info",
    arguments: {
      par_file: file.given,
      ...observed && { inf_file: observed.file.given },
      make_plot: true,
    },
    inputs: observed ? [file, observed.file] : [file],
    needs: null,
    isResumable: false,
    workflowRunId: call.workflowRunId,
    warnings: [],
    log: call.log,
    async step(run) {
      const { drawOrbit } = await import("../../lib/report/plots/index.ts");
      const { png } = await drawOrbit(par, observed ? Number(observed.inf.epochMjd) : null);
      return { plot_file: await run.files.writeArtifact(name, png) };
    },
  });
  const { status, error } = await call.jobs.wait(runId, { seconds: Infinity });
  if (status === "SUCCESS") return artifactPath(runId, name);
  const remedy = "Leave make_plot out for the numbers alone.";
  throw new CodedError("PLOT_FAILED", `the orbit could not be drawn (${error})`, remedy);
}

export const binaryInfo: Tool = defineTool({
  name: "binary_info",
  description: "Give a pulsar's orbit and the range of periods that it is seen at.",
  profiles: ["review_qc"],
  effect: "writes",
  files: {
    par_file: file(openPar, ".par"),
    inf_file: optional(file(openInf, ".inf, for the period during that observation")),
  },
  input: { make_plot: z.boolean().optional() },
  output: {
    par_file: z.string(),
    inf_file: maybeText,
    is_binary: z.boolean(),
    pulsar_name: z.string(),
    binary_summary: z.record(z.string(), z.unknown()),
    plot_files: texts,
    notes: texts,
  },
  async handle({ par_file, inf_file, make_plot }, call) {
    const { par: given } = par_file;
    const orbit = inf_file ? orbitAt(given, Number(inf_file.inf.epochMjd)) : given.orbit;
    call.warnings.push(...given.lines.warnings);
    const notes = whichApply([
      [!given.isBinary, "The ephemeris has no orbit."],
      [given.isBinary && !orbit, "Velocities need both PB (or FB0) and A1."],
      [Boolean(orbit), "Periods are barycentric: the Earth's motion adds up to 1 part in 10000."],
      [Boolean(inf_file) && orbit?.periastronMjd === null, "Orbital phases need T0 or TASC."],
    ]);
    const drawn = { ...par_file, par: { ...given, orbit } };
    return {
      par_file: par_file.file.given,
      inf_file: inf_file?.file.given ?? null,
      is_binary: given.isBinary,
      pulsar_name: given.name,
      binary_summary: {
        pulsar_name: given.name,
        spin_period_s: given.periodS,
        spin_frequency_hz: given.frequencyHz,
        binary_model: given.binaryModel,
        ...given.isBinary && describeBinary(given),
        ...orbit && describeDoppler(given.periodS, orbit),
        ...orbit && inf_file && describeObservation(given, orbit, inf_file.inf),
      },
      plot_files: make_plot && orbit ? [await savePlot(call, drawn, inf_file)] : [],
      notes,
    };
  },
});
