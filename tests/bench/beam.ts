/** The survey beam of docs/explanation/performance.md, and a search of it through the server. */
import { existsSync } from "node:fs";
import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { countsFor, DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { SPEED_OF_LIGHT_M_S } from "../../lib/signal/constants.ts";
import { Injector } from "../../lib/signal/simulation/injection.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { startPrestoServer, startServer } from "../support/server.ts";
import { atMost, brief, noted, timed } from "./benchmark.ts";
import { cpuSeconds, peakMemoryMb } from "./gauges.ts";

export const CPUS = 2;
export const DM_STEP = 0.125;
export const NUM_DMS = 640;
const BAND = {
  numChannels: 1024,
  channelWidthMhz: 400 / 1024,
  topChannelMhz: 1600,
  sampleTimeS: 64e-6,
};
/** Each spectrum is a stretch of this much noise, since drawing it all would take longer than the search. */
const NOISE_VALUES = 2 ** 24;

/** A long beam holds no millisecond pulsars, which would take a quarter of an hour to simulate. */
export function signalsOf(numSamples) {
  const lengthS = numSamples * BAND.sampleTimeS;
  const binary = (periodS, z, dm, widthS) => (
    {
      periodS,
      dm,
      widthS,
      snr: 20,
      accelerationMS2: z * SPEED_OF_LIGHT_M_S * periodS / lengthS ** 2,
    }
  );
  const turnsAt = (timeS) => timeS / 0.00613 + 40 / 6 * (timeS / lengthS - 0.5) ** 3;
  const plain = {
    slow: { periodS: 0.7319, dm: 61, snr: 15, widthS: 0.008 },
    burst: { timeS: 0.4 * lengthS, dm: 70, snr: 15, widthS: 0.002 },
  };
  return lengthS > 100 ? plain : {
    ...plain,
    binaries: [binary(0.00231, -17, 34, 0.0005), binary(0.00877, 5.5, 40, 0.0007)],
    jerked: { periodS: 0.00613, dm: 20, snr: 15, widthS: 0.0012, turnsAt },
  };
}

async function writeBeam(path, observation) {
  const { numChannels, numSamples, bitsPerSample } = observation;
  const { mean, sigma } = countsFor(bitsPerSample), random = new Random(1);
  const noise = new Float32Array(NOISE_VALUES).map(() => mean + sigma * random.gaussian());
  const injectors = Object.values(signalsOf(numSamples)).flat()
    .map((signal) => new Injector(observation, signal, Array(numChannels).fill(sigma)));
  await writeFilterbank(`${path}.tmp`, observation, (first, count) => {
    const spectra = new Float32Array(count * numChannels);
    for (let at = 0; at < spectra.length; at += numChannels) {
      const from = Math.floor(random.uniform() * (NOISE_VALUES - numChannels));
      spectra.set(noise.subarray(from, from + numChannels), at);
    }
    for (const injector of injectors) injector.addTo(spectra, first);
    return spectra;
  });
  await Deno.rename(`${path}.tmp`, path);
}

/** Puts a beam in the home's data folder. One that lies in the folder `cache` is not made again. */
export async function surveyBeam(home, { numSamples, bitsPerSample, cache }) {
  const file = `beam-${bitsPerSample}-${numSamples}.fil`, path = home.path("data", file);
  const kept = cache ? `${cache}/${file}` : path;
  if (cache) await Deno.mkdir(cache, { recursive: true });
  if (!existsSync(kept)) {
    await writeBeam(kept, { ...DEFAULT_SIMULATION, ...BAND, numSamples, bitsPerSample });
  }
  if (cache) await Deno.link(kept, path).catch(() => Deno.copyFile(kept, path));
  return { home, file, numSamples };
}

export const dmRange = (dmLow, numDms) => (
  { dm_low: dmLow, dm_high: dmLow + (numDms - 1) * DM_STEP, dm_step: DM_STEP }
);

async function workerSeconds(home, runId) {
  const log = await Deno.readTextFile(home.path("logs", "server", "latest.jsonl"));
  return log.trim().split("\n").map((line) => JSON.parse(line))
    .find((event) => event.run_id === runId && event.event_type === "stage_measured")
    ?.metadata.worker_seconds ?? {};
}

/** On a new server, started before the clock is. `stages` has the seconds of each. */
export async function searchBeam({ home, file }, changes, env = {}) {
  const args = {
    input_file: file,
    engine: "builtin",
    barycenter: "off",
    ...dmRange(0, NUM_DMS),
    ...changes,
  };
  const start = args.engine === "builtin" ? startServer : startPrestoServer;
  await using server = await start({ home, env: { PRESTO_DEFAULT_CPUS: `${CPUS}`, ...env } });
  if (args.engine !== "builtin") await server.connection.call("validate_environment");
  const [stages, estimates] = [{}, []];
  let [stage, sinceMs] = ["starting", performance.now()];
  function onProgress({ message }) {
    stages[stage] = (stages[stage] ?? 0) + (performance.now() - sinceMs) / 1000;
    [stage, sinceMs] = [message.split(",")[0], performance.now()];
    const [, leftS] = /about (\d+) s left/.exec(message) ?? [];
    if (leftS) estimates.push({ atMs: sinceMs, leftS: Number(leftS) });
  }
  const cpuBefore = await cpuSeconds(server);
  const { seconds, value } = await timed(() => server.run("search", args, { onProgress }));
  onProgress({ message: "" });
  const { candidates } = JSON.parse(await Deno.readTextFile(value.hostPath("candidates.json")));
  const tasks = Object.entries(await workerSeconds(home, value.run_id));
  const busy = tasks.reduce((sum, [, own]) => sum + own, 0);
  for (const [task, own] of tasks) {
    stages[`  of which ${task}`] = stages["searching DMs"] * own / busy;
  }
  return {
    ...{ seconds, stages, plan: value.result.plan, memoryMb: await peakMemoryMb(server) },
    cpuSeconds: await cpuSeconds(server) - cpuBefore,
    estimates: estimates.map(({ atMs, leftS }) => ({ leftS, trueS: (sinceMs - atMs) / 1000 })),
    strong: candidates.filter(({ verdict }) => verdict === "strong"),
  };
}

export function stageRows({ seconds, stages }) {
  const order = (name) =>
    Object.keys(stages).indexOf(name.startsWith(" ") ? "searching DMs" : name);
  return Object.entries(stages).sort(([a], [b]) => order(a) - order(b))
    .map(([name, own]) =>
      noted(`  ${name}`, `${Math.round(100 * own / seconds)} %`, `${brief(own)} s`)
    );
}

/** Over the middle of a search: at first little is measured, and the last seconds are rounded. */
export function timeLeftRow({ seconds, estimates }) {
  const ratios = estimates.filter(({ trueS }) => Math.abs(trueS / seconds - 0.5) <= 0.3)
    .map(({ leftS, trueS }) => leftS / trueS);
  const [low, high] = [Math.min(...ratios), Math.max(...ratios)];
  return atMost("  the time left is off by", ratios.length ? Math.max(high, 1 / low) : NaN, 1.5, {
    detail: `${ratios.length} estimates, from ${brief(low)} to ${brief(high)} of the truth`,
  });
}

/** The strong candidate of a signal, if there is one. */
export function candidateOf({ strong }, { periodS, timeS, dm }) {
  return strong.find((one) =>
    Math.abs(one.dm - dm) < 8 &&
    (periodS
      ? Math.abs(one.period_sec / periodS - 1) < 1e-3
      : Math.abs(one.time_sec - timeS) < 0.01)
  );
}
