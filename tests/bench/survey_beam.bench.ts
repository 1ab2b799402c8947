import { readAccel } from "../../lib/formats/presto/accel.ts";
import { logChanceOfPower, sigmaOfLogChance } from "../../lib/signal/statistics/significance.ts";
import { makeHome } from "../support/home.ts";
import { NEEDS_PRESTO } from "../support/tiers.ts";
import { barePresto } from "./bare_docker.ts";
import {
  candidateOf,
  CPUS,
  DM_STEP,
  dmRange,
  NUM_DMS,
  searchBeam,
  signalsOf,
  stageRows,
  surveyBeam,
  timeLeftRow,
} from "./beam.ts";
import { against, atLeast, atMost, brief, holds, noted, timed } from "./benchmark.ts";
import { NEEDS_PROC } from "./gauges.ts";

/** PRESTO is timed on these DMs, which hold the binaries. */
const [BARE_DM_LOW, BARE_DMS] = [32, 128];

/** The seconds of each step for `BARE_DMS`, scaled up if only `numSeries` of those are searched. */
async function byHand({ home, file }, numSeries) {
  const folder = home.path("by-hand"), run = await barePresto(folder);
  await Deno.link(home.path("data", file), `${folder}/raw.fil`);
  async function step(commands, scale = 1) {
    const script = `xargs -P${CPUS} -d '\\n' -n1 sh -c <<END\n${commands.join("\n")}\nEND\n`;
    await Deno.writeTextFile(`${folder}/step.sh`, script);
    return scale * (await timed(() => run(["sh", "-e", "step.sh"]))).seconds;
  }
  const scale = BARE_DMS / numSeries, each = BARE_DMS / CPUS;
  const stemAt = (dm) => `s_DM${dm.toFixed(3)}`;
  const stems = Array.from(
    { length: numSeries },
    (_, at) => stemAt(BARE_DM_LOW + at * scale * DM_STEP),
  );
  const perCpu = (command) => Array.from({ length: CPUS }, (_, cpu) => command(cpu));
  const mask = await step(["rfifind -time 2 -o s raw.fil"]);
  const steps = {
    prepsubband: await step(
      perCpu((cpu) =>
        `prepsubband -nobary -lodm ${BARE_DM_LOW + cpu * each * DM_STEP} -dmstep ${DM_STEP} ` +
        `-numdms ${each} -dmprec 3 -nsub 64 -mask s_rfifind.mask -o s raw.fil`
      ),
    ),
    steady: await step(
      stems.map((stem) =>
        `realfft ${stem}.dat && rednoise ${stem}.fft && accelsearch -zmax 0 -numharm 16 ${stem}_red.fft`
      ),
      scale,
    ),
    pulses: await step(
      perCpu((cpu) =>
        `single_pulse_search.py -p -b -m 0.1 ${
          stems.filter((_, at) => at % CPUS === cpu).join(".dat ")
        }.dat`
      ),
      scale,
    ),
  };
  const drifting = await step(
    stems.map((stem) => `accelsearch -zmax 50 -numharm 8 ${stem}_red.fft`),
    scale,
  );
  const perBatch = Object.values(steps).reduce((sum, seconds) => sum + seconds);
  return {
    seconds: (numDms, zmax) => mask + (perBatch + (zmax ? drifting : 0)) * numDms / BARE_DMS,
    detail: Object.entries({ rfifind: mask, ...steps, drifting }).map(([name, own]) =>
      `${name} ${brief(own)} s`
    ).join(", "),
    /** For one trial, as a candidate's `dm_curve` gives it. */
    async sigmaOf({ dm, periodS }) {
      const { candidates } = await readAccel(`${folder}/${stemAt(dm)}_red_ACCEL_50`);
      const found = candidates.find(({ frequencyHz }) =>
        Math.abs(frequencyHz * periodS - 1) < 1e-3
      );
      return found
        ? sigmaOfLogChance(logChanceOfPower(found.summedPower, found.numHarmonics))
        : NaN;
    },
  };
}

function speedRow(what, ours, bareSeconds, target) {
  const detail = `${against(ours.seconds, bareSeconds)}; the server used ${
    brief(ours.cpuSeconds)
  } CPU-s`;
  return atLeast(what, bareSeconds / ours.seconds, target, { detail });
}

export default {
  title: "67 s of a survey beam at 640 DMs, against bare PRESTO on two cores",
  needs: { ...NEEDS_PRESTO, ...NEEDS_PROC },
  async run({ isReduced, cache, bareSeries = isReduced ? 16 : BARE_DMS, bits = 2 }) {
    await using home = await makeHome();
    const beam = await surveyBeam(home, {
      numSamples: 2 ** (isReduced ? 17 : 20),
      bitsPerSample: Number(bits),
      cache,
    });
    const { slow, burst, binaries, jerked } = signalsOf(beam.numSamples);
    const [steady, drifting] = [await searchBeam(beam, { zmax: 0 }), await searchBeam(beam, {})];
    const jerks = { ...dmRange(jerked.dm, 1), mode: "periodic", zmax: 20, wmax: 200, numharm: 4 };
    const jerkSearch = await searchBeam(beam, jerks);
    const bare = await byHand(beam, Number(bareSeries));
    const presto = await searchBeam(beam, {
      engine: "presto",
      zmax: 0,
      ...dmRange(BARE_DM_LOW, BARE_DMS),
    });
    const sigmaRows = await Array.fromAsync(binaries, async (binary) => {
      const ours = new Map(candidateOf(drifting, binary)?.dm_curve).get(binary.dm) ?? NaN;
      const theirs = await bare.sigmaOf(binary);
      const what = `the ${brief(1000 * binary.periodS)} ms binary's sigma differs by`;
      return atMost(what, 100 * Math.abs(ours / theirs - 1), 10, {
        unit: "%",
        detail: against(ours, theirs, "sigma"),
      });
    });
    return [
      speedRow(`built-in engine at zmax 0, in ${bits} bits`, steady, bare.seconds(NUM_DMS, 0), 15),
      ...stageRows(steady),
      holds(
        "the slow pulsar and the burst are found",
        [slow, burst].every((one) => candidateOf(steady, one)),
      ),
      speedRow("built-in engine at zmax 50", drifting, bare.seconds(NUM_DMS, 50), 6),
      ...stageRows(drifting),
      timeLeftRow(drifting),
      ...sigmaRows,
      holds("a jerked pulsar is found with wmax", Boolean(candidateOf(jerkSearch, jerked))),
      speedRow(
        `PRESTO engine at zmax 0, on ${BARE_DMS} DMs`,
        presto,
        bare.seconds(BARE_DMS, 0),
        1.5,
      ),
      ...stageRows(presto).filter(({ what }) => !what.includes("of which")),
      timeLeftRow(presto),
      noted(`bare PRESTO on ${BARE_DMS} DMs`, "", bare.detail),
    ];
  },
};
