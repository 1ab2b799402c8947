import { type Observation, observedBand } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { groupPulses, WIDE_TAIL_MARGIN } from "../bursts/pulse_groups.ts";
import { byStrength, type Listed } from "../listed.ts";
import { groupIntoLines } from "../periodic/lines.ts";

/** For products that do not tell their band, a width or their length: those of a survey at 21 cm. */
const USUAL = { sweepPerDmS: 1e-3, widthS: 5e-3, spanS: 600 };

function groupBursts(rows: Listed[], observation?: Observation): Listed[][] {
  const sweepPerDmS = observation && sweepS(observedBand(observation), 1);
  const hits = new Map(rows.map((row) => [
    {
      dm: row.dm!,
      sigma: row.snr_or_sigma,
      timeS: row.time_sec!,
      widthS: row.width_sec || USUAL.widthS,
    },
    row,
  ]));
  return groupPulses([...hits.keys()], sweepPerDmS || USUAL.sweepPerDmS, WIDE_TAIL_MARGIN)
    .map(({ members }) => members.map((hit) => hits.get(hit)!));
}

/** Points each weaker sighting of a signal in one observation's products at its strongest. */
export function markRepeats(rows: Listed[], observation?: Observation): void {
  const [bursts, spins] = [false, true].map((isSpin) =>
    rows.filter(({ time_sec }) => (time_sec === null) === isSpin).sort(byStrength)
  );
  const spanS = spins.find((row) => row.spanS)?.spanS ?? USUAL.spanS;
  const lines = groupIntoLines(spins, (row) => row.frequency_hz! * spanS);
  for (const group of [...groupBursts(bursts, observation), ...lines]) {
    for (const row of group) {
      // A fold has a picture to show, and interference must not hide what may be none.
      const first = group.find((other) =>
        (other.evidence || !row.evidence) &&
        (other.verdict !== "interference" || row.verdict === other.verdict)
      )!;
      if (first !== row) row.duplicate_of = first.candidate_id;
    }
  }
}
