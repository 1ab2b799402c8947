import { listSome } from "../../errors.ts";
import { secondsBetween } from "../../observation/epoch.ts";
import { durationS, hasBand, type Observation } from "../../observation/observation.ts";

/** A telescope cannot begin a new observation sooner. */
const LONGEST_SEAM_S = 1;

function meet(a: Observation, b: Observation): boolean {
  const isAfter = (first: Observation, next: Observation): boolean =>
    Math.abs(secondsBetween(first.start, next.start) - durationS(first)) <
      Math.min(LONGEST_SEAM_S, durationS(first) / 2);
  return isAfter(a, b) || isAfter(b, a);
}

/** A warning that names the files which go on where another of the same beam and band ends. */
export function warnOfSplitParts(observations: Observation[]): string[] {
  const alike = Map.groupBy(
    observations.filter(hasBand),
    ({ sourceName, beam, position, topChannelMhz }) =>
      JSON.stringify([sourceName, beam, position, topChannelMhz]),
  );
  const files = [...alike.values()]
    .flatMap((group) => group.filter((one) => group.some((other) => meet(one, other))))
    .flatMap(({ files }) => files).sort();
  return files.length === 0 ? [] : [
    `${listSome(files)} look like parts of longer observations, and each was searched alone. ` +
    "To find fainter pulsars, give one observation's parts to presto_search in more_input_files.",
  ];
}
