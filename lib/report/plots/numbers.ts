export type Range = [low: number, high: number];
export type Fact = [label: string, text: string];

export const DM_UNIT = "pc cm⁻³";
export const DM_LABEL = `DM (${DM_UNIT})`;
export const FREQUENCY_LABEL = "Frequency (MHz)";

/** At most `digits` significant digits, without trailing zeros. */
export function figures(value: number, digits = 4): string {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  return size !== 0 && (size < 1e-4 || size >= 1e9) ? rounded.toExponential() : String(rounded);
}

export function factsOf(facts: (Fact | false)[]): Fact[] {
  return facts.filter((fact) => fact !== false);
}

export function tellFacts(facts: Fact[]): string {
  return facts.map((fact) => fact.join(" ")).join(", ");
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The unit in which a span of time is a handy number. */
export function timeUnit(seconds: number): { name: string; perSecond: number } {
  const names = ["s", "ms", "µs", "ns", "ps"];
  const step = Math.min(names.length - 1, Math.max(0, Math.ceil(-Math.log10(seconds || 1) / 3)));
  return { name: names[step], perSecond: 1000 ** step };
}

export function timeText(seconds: number, digits = 4): string {
  const { name, perSecond } = timeUnit(Math.abs(seconds));
  return `${figures(seconds * perSecond, digits)} ${name}`;
}

/** To the last digit that the error leaves a meaning: its first, or its second after a 1 or 2. */
export function measuredText(value: number, error: number | null | undefined, digits = 6): string {
  if (!error || !Number.isFinite(error)) return figures(value, digits);
  const decimals = -Math.floor(Math.log10(error / 3));
  const rounded = (one: number): string =>
    (Math.round(one * 10 ** decimals) / 10 ** decimals).toFixed(
      Math.max(0, Math.min(20, decimals)),
    );
  return `${rounded(value)} ± ${rounded(error)}`;
}

export function periodText(periodS: number, errorS: number | null | undefined): string {
  const { name, perSecond } = timeUnit(periodS);
  return `${measuredText(periodS * perSecond, errorS && errorS * perSecond, 9)} ${name}`;
}

export function spread([low, high]: Range, count: number): number[] {
  return Array.from({ length: count }, (_, at) => low + (high - low) * at / Math.max(1, count - 1));
}

/** Of the finite values, with a `margin` of the span on each side; never empty. */
export function rangeOf(values: Iterable<number>, margin = 0.06): Range {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) return [0, 1];
  const pad = high > low ? margin * (high - low) : Math.abs(low) / 20 || 1;
  return [low - pad, high + pad];
}

/** From the edge of the first of evenly spaced cells to that of the last, lowest first. */
export function edgesOf(centres: ArrayLike<number>): Range {
  return rangeOf(Array.from(centres), 0.5 / Math.max(1, centres.length - 1));
}
