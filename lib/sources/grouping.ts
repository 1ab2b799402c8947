import { gapS, RELATED_BEAM_WIDTHS } from "../candidates/beams/beam.ts";
import type { Survey } from "../candidates/beams/survey.ts";
import { VERDICT_ORDER } from "../candidates/verdicts.ts";
import { type Detection, detectionsOf } from "./detection.ts";
import { isAtSameDm, isLinkedByDm, isNear, isSameBurst, matchSpins } from "./matching.ts";

const DM_CELLS_PER_E_FOLD = 20;
const MAX_DM_CELL = 200;
/** Of links by DM alone, which rank after every match of periods or of moments. */
const DM_ALONE_COST = 1000;

/** The detections of one source, in the order in which they came. */
interface Group {
  members: Detection[];
  /** Its best periodic detection, or else its best burst. Newcomers are compared with this. */
  anchor: Detection;
}

/** Where a detection could lie, in cells of one degree of declination and some percent of DM. */
function cellsOf({ beam, candidate: { dm }, dmReach, widthDeg }: Detection): number[] {
  const decDeg = beam.observation?.position?.decDeg;
  const reachDeg = decDeg === undefined ? 0 : RELATED_BEAM_WIDTHS * widthDeg;
  const [south, north] = [-reachDeg, reachDeg]
    .map((step) => Math.floor(Math.max(-90, Math.min(90, (decDeg ?? 0) + step))));
  const [low, high] = [dm - dmReach, dm + dmReach].map((value) =>
    Math.min(MAX_DM_CELL, Math.floor(DM_CELLS_PER_E_FOLD * Math.log1p(Math.max(0, value) / 10)))
  );
  const cells: number[] = [];
  for (let zone = south; zone <= north; zone++) {
    for (let cell = low; cell <= high; cell++) cells.push(zone * (MAX_DM_CELL + 1) + cell);
  }
  return cells;
}

/** Lower is likelier; null if the detection is not of this source. */
function costOfJoining(one: Detection, { members, anchor }: Group): number | null {
  if (!isAtSameDm(one, anchor) || !isNear(one, anchor)) return null;
  if (one.spin && anchor.spin) {
    const match = matchSpins(one, anchor);
    // What one search kept apart is two sources, and no orbit gives two periods at one time.
    const isAtOdds = (other: Detection): boolean =>
      other.spin !== null &&
      (other.beam === one.beam || (gapS(other.beam, one.beam) < 0 && !matchSpins(one, other)));
    return match && !members.some(isAtOdds) ? match.cost : null;
  }
  if (!one.spin && members.some((other) => !other.spin && isSameBurst(one, other))) return 0;
  const offset = Math.abs(one.candidate.dm - anchor.candidate.dm);
  return isLinkedByDm(one, anchor) ? DM_ALONE_COST + offset : null;
}

function isBetterAnchor(one: Detection, anchor: Detection): boolean {
  const rank = ({ ownVerdict }: Detection): number => VERDICT_ORDER.indexOf(ownVerdict);
  return (Number(!one.spin) - Number(!anchor.spin) || rank(one) - rank(anchor) ||
    anchor.candidate.snr_or_sigma - one.candidate.snr_or_sigma) < 0;
}

/**
 * The detections of each source. Searches are taken in the order in which they finished, and each
 * only adds to the groups before it, so a source keeps its first member and with that its id.
 */
export function groupDetections(survey: Survey): Detection[][] {
  const groups: Group[] = [];
  const byCell = new Map<number, Set<Group>>();
  const offersTo = (one: Detection): { group: Group; cost: number }[] => {
    const offers = [];
    for (const cell of cellsOf(one)) {
      for (const group of byCell.get(cell) ?? []) {
        const cost = costOfJoining(one, group);
        if (cost !== null) offers.push({ group, cost });
      }
    }
    return offers.sort((a, b) => a.cost - b.cost);
  };
  const order = ({ finishedAt, runId }: Survey["beams"][number]): string =>
    `${finishedAt} ${runId}`;
  for (const beam of survey.beams.toSorted((a, b) => order(a) < order(b) ? -1 : 1)) {
    // Of two pulsars with nearly one period, each must get its own source: the best match goes first.
    const arrivals = detectionsOf(beam, survey)
      .map((one) => ({
        one,
        cost: !one.spin ? Infinity : offersTo(one)[0]?.cost ?? 2 * DM_ALONE_COST,
      }))
      .sort((a, b) => a.cost - b.cost || 0);
    for (const { one, cost } of arrivals) {
      let group = cost === 2 * DM_ALONE_COST ? undefined : offersTo(one)[0]?.group;
      if (!group) groups.push(group = { members: [], anchor: one });
      group.members.push(one);
      if (isBetterAnchor(one, group.anchor)) group.anchor = one;
      if (group.anchor !== one) continue;
      for (const cell of cellsOf(one)) byCell.set(cell, (byCell.get(cell) ?? new Set()).add(group));
    }
  }
  return groups.map(({ members }) => members);
}
