import { quote } from "../../errors.ts";
import { parseNumber } from "../../formats/text.ts";
import { type ParLines, readFit } from "../../formats/timing/par_lines.ts";
import { siteFor } from "../../formats/timing/sites.ts";
import type { ArrivalTime } from "../../formats/timing/toa_line.ts";
import { mjdOf } from "../../observation/epoch.ts";
import { addValue, LeastSquares } from "../../signal/statistics/least_squares.ts";
import { wrapped } from "./misfits.ts";

/** Marks the arrival times between which turns are counted, where some gaps are not bridged. */
export const STRETCH_FLAG = "-stretch";
const PAIR_FLAG = "-jump";

/** An offset of some arrival times against the others. */
export interface Jump {
  /** The words between JUMP and its value. */
  selector: string[];
  holds(toa: ArrivalTime): boolean;
  seconds: number;
  isFitted: boolean;
}

function selectorOf([kind, first = "", second]: string[]): Pick<Jump, "selector" | "holds"> | null {
  const [low, high] = [first, second].map(parseNumber);
  const range = (of: (toa: ArrivalTime) => number): ReturnType<typeof selectorOf> =>
    low === null || high === null ? null : {
      selector: [kind, first, second],
      holds: (toa) => of(toa) >= low && of(toa) < high,
    };
  const selector = [kind, first];
  switch (kind.toUpperCase()) {
    case "MJD":
      return range((toa) => mjdOf(toa.time));
    case "FREQ":
      return range((toa) => toa.frequencyMhz);
    case "TEL":
      return { selector, holds: (toa) => siteFor("tempo2", toa.site) === siteFor("tempo2", first) };
    case "NAME":
      return { selector, holds: (toa) => toa.name.includes(first) };
  }
  return kind.startsWith("-") ? { selector, holds: (toa) => toa.flags[kind] === first } : null;
}

export function flagJump(flag: string, value: number): Jump {
  return { ...selectorOf([flag, String(value)])!, seconds: 0, isFitted: true };
}

/** A pair of JUMP lines in a .tim becomes a flag. The stretches of an earlier fit are forgotten. */
export function withJumpFlags(
  { flags: { [STRETCH_FLAG]: _, ...flags }, ...toa }: ArrivalTime,
): ArrivalTime {
  return { ...toa, flags: toa.jump ? { ...flags, [PAIR_FLAG]: String(toa.jump) } : flags };
}

/** Those of the .par and of the .tim files that hold some arrival time. */
export function readJumps(lines: ParLines, toas: ArrivalTime[]): Jump[] {
  const rows = lines.rows.filter(([key, flag]) => key === "JUMP" && flag !== STRETCH_FLAG);
  const given = rows.map(([, ...words]): Jump => {
    const chosen = selectorOf(words);
    const [value, ...rest] = words.slice(chosen?.selector.length);
    const seconds = value === undefined ? 0 : parseNumber(value);
    if (!chosen || seconds === null) {
      throw lines.refusal(`has a JUMP that cannot be read: ${quote(words.join(" "))}`);
    }
    return { ...chosen, seconds, isFitted: value === undefined || readFit(rest).isFitted };
  });
  const paired = [...new Set(toas.map(({ jump }) => jump))].filter(Boolean)
    .map((number) => flagJump(PAIR_FLAG, number))
    .filter((jump) => !given.some(({ selector }) => String(selector) === String(jump.selector)));
  const jumps = [...given, ...paired].filter(({ holds }) => toas.some(holds));
  const fitted = jumps.filter(({ isFitted }) => isFitted);
  // Something must stay in place.
  if (toas.every((toa) => fitted.some(({ holds }) => holds(toa)))) fitted[0].isFitted = false;
  return jumps;
}

/** Moves the fitted jumps so that all stretches line up, and no pulse is taken for its neighbour. */
export function lineUp(
  jumps: Jump[],
  firsts: ArrivalTime[],
  offsets: number[],
  spinHz: number,
): Jump[] {
  const fitted = jumps.filter(({ isFitted }) => isFitted);
  const system = new LeastSquares(fitted.length + 1, 1e-6);
  const values = new Float64Array(system.size);
  firsts.forEach((toa, at) => {
    const row = [...fitted.map(({ holds }) => +holds(toa)), 1];
    addValue(values, system.addRow(row), wrapped(offsets[0] - offsets[at]) / spinHz);
  });
  const changesS = system.solve(values);
  return jumps.map((jump) => ({
    ...jump,
    seconds: jump.seconds + (changesS[fitted.indexOf(jump)] ?? 0),
  }));
}

export function formatJump({ selector, seconds, isFitted }: Jump): string {
  return `JUMP ${selector.join(" ")} ${seconds} ${+isFitted}\n`;
}
