/** The standard search of the performance page: through `search`, and as typed by hand. */
import pLimit from "p-limit";
import { ifFound } from "../../lib/files.ts";
import { readAccel } from "../../lib/formats/presto/accel.ts";
import { readSinglepulse } from "../../lib/formats/pulses/singlepulse.ts";
import { startPrestoServer } from "../support/server.ts";
import { bareDocker } from "./bare_docker.ts";
import { timed } from "./benchmark.ts";
import { peakMemoryMb, withPeakDisk } from "./gauges.ts";

const CPUS = 2;
const PULSAR = { periodS: 0.0371234, dm: 50, snr: 25, widthS: 0.002 };
const BURST = { timeS: 3, dm: 120, snr: 15, widthS: 0.003 };

/** Writes the observation. `times` stretches it; a reduced one is short and has four DMs. */
export async function standardSearch(home, { isReduced, times = 1, zmax = 20 }) {
  const numSamples = times * 2 ** (isReduced ? 14 : 18);
  const [dmLow, dmStep, numDms] = isReduced ? [15, 35, 4] : [0, 2, 100];
  const signals = [PULSAR, BURST];
  const loudChannel = { channel: 10, gain: 5 };
  const file = await home.simulate(`times${times}.fil`, { numSamples, signals, loudChannel });
  return { home, file, zmax, dmLow, dmStep, numDms };
}

/** A new server, started before the clock is. */
export async function throughServer(
  { home, file, zmax, dmLow, dmStep, numDms },
  engine = "presto",
) {
  await using server = await startPrestoServer({ home, env: { PRESTO_DEFAULT_CPUS: `${CPUS}` } });
  await server.connection.call("validate_environment");
  const args = {
    ...{ engine, input_file: file, zmax, numharm: 8, barycenter: "off" },
    ...{ dm_low: dmLow, dm_high: dmLow + (numDms - 1) * dmStep, dm_step: dmStep },
  };
  const { seconds, value, diskMb } = await withPeakDisk(
    home.path("runs"),
    () => timed(() => server.run("search", args)),
  );
  const strong = value.result.candidates.filter(({ verdict }) => verdict === "strong");
  return { seconds, diskMb, strong, memoryMb: await peakMemoryMb(server) };
}

function stemsOf({ dmLow, dmStep, numDms }) {
  return Array.from({ length: numDms }, (_, at) => `s_DM${(dmLow + at * dmStep).toFixed(2)}`);
}

/** Stages in order; the chains of a stage run side by side; the commands of a chain in order. */
function stagesOf(search) {
  const { zmax, dmLow, dmStep, numDms } = search;
  const stems = stemsOf(search);
  const raw = "-mask s_rfifind.mask -o s raw.fil";
  const share = (cpu) => stems.filter((_, at) => at % CPUS === cpu).map((stem) => `${stem}.dat`);
  const surveyFold = "-n 50 -npart 40 -npfact 2 -ndmfact 1 -pstep 1 -pdstep 2 -dmstep 3";
  return [
    [["rfifind -time 2 -o s raw.fil"]],
    [[`prepsubband -nobary -lodm ${dmLow} -dmstep ${dmStep} -numdms ${numDms} -nsub 16 ${raw}`]],
    stems.map((stem) => [
      `realfft ${stem}.dat`,
      `rednoise ${stem}.fft`,
      `accelsearch -zmax ${zmax} -numharm 8 ${stem}_red.fft`,
    ]),
    Array.from({ length: CPUS }, (_, cpu) => [
      `single_pulse_search.py -p -b -m 0.1 ${share(cpu).join(" ")}`,
    ]),
    [[`prepfold -noxwin -topo -p ${PULSAR.periodS} -dm ${PULSAR.dm} -nsub 16 ${surveyFold} ${raw}`]],
  ];
}

async function underXargs(stages, docker, folder) {
  const script = stages.map((chains) =>
    `xargs -P${CPUS} -d '\\n' -n1 sh -c <<END\n${chains.map((c) => c.join(" && ")).join("\n")}\nEND`
  );
  await Deno.writeTextFile(`${folder}/search.sh`, `${script.join("\n")}\n`);
  await docker(["sh", "-e", "search.sh"]);
}

async function containerPerCall(stages, docker) {
  for (const chains of stages) {
    await pLimit(CPUS).map(chains, async (chain) => {
      for (const command of chain) await docker(command.split(" "));
    });
  }
}

async function bestOf(search, folder) {
  const [periodic, pulses] = [[], []];
  for (const stem of stemsOf(search)) {
    const table = await ifFound(readAccel(`${folder}/${stem}_red_ACCEL_${search.zmax}`));
    periodic.push(...table?.candidates.map((found) => ({ ...found, ...table.inf.radio })) ?? []);
    pulses.push(...(await readSinglepulse(`${folder}/${stem}.singlepulse`)).events);
  }
  const [pulsar, burst] = [periodic, pulses].map((all) => all.sort((a, b) => b.sigma - a.sigma)[0]);
  return { pulsar, burst };
}

export async function byHand(search, { isContainerPerCall = false } = {}) {
  const folder = search.home.path("by-hand");
  const docker = await bareDocker(folder);
  await Deno.link(search.home.path("data", search.file), `${folder}/raw.fil`);
  const rawMb = (await Deno.stat(`${folder}/raw.fil`)).size / 1e6;
  const run = isContainerPerCall ? containerPerCall : underXargs;
  const { seconds, diskMb } = await withPeakDisk(
    folder,
    () => timed(() => run(stagesOf(search), docker, folder)),
  );
  const best = await bestOf(search, folder);
  await Deno.remove(folder, { recursive: true });
  return { seconds, diskMb: diskMb - rawMb, ...best };
}

/** True if the strong candidates are just the best periodic signal and the best pulse by hand. */
export function areSameCandidates({ strong }, { pulsar, burst }) {
  const isPulsar = ({ frequency_hz, dm }) =>
    Math.abs(frequency_hz / pulsar.frequencyHz - 1) < 1e-3 && Math.abs(dm - pulsar.dm) < 5;
  const isBurst = ({ time_sec, dm }) =>
    Math.abs(time_sec - burst.timeS) < 0.01 && Math.abs(dm - burst.dm) < 10;
  return strong.length === 2 && strong.some(isPulsar) && strong.some(isBurst);
}
