// What all the viewer's tests look at: a small night, and one crowded search.
import { storedSnr } from "../../../lib/candidates/ranking.ts";
import { encodeMask } from "../../../lib/formats/presto/mask.ts";
import { burst, HOSTILE, observationAt, pulsar, writeSearch } from "../support.ts";

export const REASONS = [
  "S/N 30.0; this many trials ask for 7.9",
  "dispersed: S/N 3.1 at DM 0, 30.0 at DM 50.0",
  "spread over the band: each of its four quarters holds between 21% and 29% of the signal",
  "present throughout: each of its four quarters holds between 22% and 27% of the signal",
  "the profile is one narrow pulse, and no other harmonic folds better",
];

const BEAMS = [
  [
    pulsar(1, { evidence_file: "per-0001.pfd", snr_or_sigma: 30, reasons: REASONS }),
    pulsar(2, {
      ...{ verdict: "weak", snr_or_sigma: 6.5, dm: 31, period_sec: 0.0042 },
      dm_curve: [[29, 5.1], [31, 6.5], [33, 5.4]],
    }),
    pulsar(3, {
      ...{ verdict: "interference", snr_or_sigma: 99, dm: 0, period_sec: 1.7 },
      reasons: ["strongest at zero DM", HOSTILE],
    }),
  ],
  [3.1, 10.374, 21.285].map((time_sec, at) =>
    burst(at + 1, { time_sec, dm: 210, snr_or_sigma: 16 - 3 * at })
  ),
  [pulsar(1, {
    dm: 160,
    period_sec: 0.40507,
    known_source: "B1828-11",
    snr_or_sigma: storedSnr(14.451),
    reasons: [`S/N ${14.451.toFixed(1)}`],
  })],
];

/** As the PRESTO engine plans a batch of 30 DMs. */
function plansOf() {
  const task = (name, argv, after) => ({ name, after, commands: [{ argv }] });
  const stems = Array.from({ length: 60 }, (_, at) => `d0_DM${(at + 1).toFixed(3)}`);

  return {
    "dm-1": [
      task("d0", ["prepsubband", "-lodm", "1", "-numdms", "60", "-o", "d0"]),
      ...stems.map((stem) => task(stem, ["accelsearch", `${stem}.fft`], ["d0"])),
    ],
  };
}

/** Its last interval is mostly padding, so the file alone would give another share. */
function maskOf(channel) {
  const channels = Int32Array.of(channel);
  return encodeMask({
    ...{ timeSigma: 10, frequencySigma: 4, startMjd: 60_000, intervalS: 25 },
    ...{ lowChannelMhz: 1272.5, channelWidthMhz: 1, numChannels: 256, intervalSamples: 250_000 },
    ...{ zappedChannels: channels, zappedIntervals: Int32Array.of(2) },
    intervals: [channels, channels, "all"],
  });
}

export async function writeNight(home) {
  const runIds = await Array.fromAsync(BEAMS, async (candidates, at) => {
    const input = `night 1/beam 0${at + 1} of field 7.fil`;
    const failed = at === 1 ? [{ what: "DM 812", why: "failed: out of memory" }] : [];
    const runId = await writeSearch(home, input, candidates, {}, {
      observation: observationAt({ raDeg: 277 + 2 * at, decDeg: -11 }, {
        files: [input],
        beam: at,
      }),
      coverage: {
        ...{ zmax: 50, seconds_searched: 60, pct_masked: 17 + at },
        not_searched: [...failed, { what: `periods over ${10 + at} s`, why: "too few turns" }],
      },
    });
    await Deno.writeFile(home.path("runs", runId, "artifacts", "search.mask"), maskOf(101 + at));
    return runId;
  });
  await Deno.mkdir(home.path("runs", runIds[0], "batches"));
  for (const [name, tasks] of Object.entries(plansOf())) {
    const path = home.path("runs", runIds[0], "batches", `${name}.json`);
    await Deno.writeTextFile(path, JSON.stringify({ tasks }));
  }
  return runIds;
}

export function writeCrowdedSearch(home, count) {
  const weak = Array.from({ length: count - 1 }, (_, at) =>
    pulsar(at + 2, {
      ...{ verdict: "weak", snr_or_sigma: 7 - at / count, width_sec: 1e-5 },
      ...{ dm: 100 + at % 700, period_sec: 0.001 * 1.0009 ** at },
    }));
  const best = pulsar(1, { evidence_file: "per-0001.pfd", snr_or_sigma: 30 });
  return writeSearch(home, "a.fil", [best, ...weak], { synthetic: true });
}
