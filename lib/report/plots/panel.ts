import { type ScaleContinuousNumeric, scaleLinear, scaleLog } from "d3-scale";
import { curveLinear, curveStep, line } from "d3-shape";
import { figures, type Range } from "./numbers.ts";
import { type Attributes, BLUE, type Box, INK, MUTED, RED, type Shape, text } from "./svg.ts";

const TICK_SIZE = 14;
const TICK_LETTER_PIXELS = 8.6;

type Scale = ScaleContinuousNumeric<number, number>;

export interface Axis {
  range: Range;
  /** Without one the ticks have no numbers, as where a neighbour shares the axis. */
  label?: string;
  isLog?: boolean;
  hasTicks?: boolean;
}

export interface Dot {
  x: number;
  y: number;
  radius: number;
  colour: string;
}

function ticksOf(scale: Scale, axis: Axis, count: number): [position: number, text: string][] {
  const values = axis.hasTicks === false ? [] : scale.ticks(Math.max(3, count));
  // A log scale leaves the labels of its lesser ticks empty.
  const isNamed = axis.isLog ? scale.tickFormat(count + 2, "") : () => "yes";
  const decimals = Math.max(0, -Math.floor(Math.log10(values[1] - values[0]) + 1e-6)) || 0;
  const name = (value: number): string => {
    if (axis.isLog || decimals > 5) return figures(value, 12);
    return Math.abs(value) >= 1e7
      ? Number(value.toPrecision(9)).toExponential()
      : value.toFixed(decimals);
  };
  return values.map((value) => [
    Math.round(scale(value)),
    axis.label && isNamed(value) ? name(value).replace(/^-/, "−") : "",
  ]);
}

/** One pair of axes and what is drawn on them. Marks must lie within the axes' ranges. */
export class Panel {
  readonly #x: Scale;
  readonly #y: Scale;
  readonly #marks: Shape[] = [];

  constructor(readonly box: Box, private readonly xAxis: Axis, private readonly yAxis: Axis) {
    const scale = ({ isLog, range }: Axis, pixels: Range): Scale =>
      (isLog ? scaleLog(range, pixels) : scaleLinear(range, pixels)).clamp(true);
    this.#x = scale(xAxis, [box.x, box.x + box.width]);
    this.#y = scale(yAxis, [box.y + box.height, box.y]);
  }

  line(
    xs: ArrayLike<number>,
    ys: ArrayLike<number>,
    { colour = BLUE, width = 1.6, isStepped = false, isDashed = false } = {},
  ): this {
    const points = Array.from(xs, (x, at): Range => [this.#x(x), this.#y(ys[at])]);
    const path = line().digits(1).defined((point) => point.every(Number.isFinite))
      .curve(isStepped ? curveStep : curveLinear);
    return this.#add("path", {
      d: path(points) ?? "",
      fill: "none",
      stroke: colour,
      "stroke-width": width,
      "stroke-linejoin": "bevel",
      "stroke-dasharray": isDashed ? "5 4" : undefined,
    });
  }

  /** The area between two curves. */
  envelope(xs: number[], lows: number[], highs: number[], colour: string): this {
    const edge = (ys: number[]): Range[] => xs.map((x, at) => [this.#x(x), this.#y(ys[at])]);
    const d = line().digits(1)([...edge(lows), ...edge(highs).reverse()]) ?? "";
    return this.#add("path", { d, fill: colour, stroke: colour });
  }

  dots(dots: Dot[], fillOpacity = 0.55): this {
    for (const { x, y, radius, colour } of dots) {
      const paint = { fill: colour, "fill-opacity": fillOpacity, stroke: colour };
      this.#add("circle", { cx: this.#x(x), cy: this.#y(y), r: radius, ...paint });
    }
    return this;
  }

  markX(x: number, colour = RED): this {
    return this.line([x, x], this.yAxis.range, { colour, width: 1, isDashed: true });
  }

  markY(y: number, colour = MUTED): this {
    return this.line(this.xAxis.range, [y, y], { colour, width: 1, isDashed: true });
  }

  /** Beside a point, on the side that has room. */
  annotate(x: number, y: number, content: string): this {
    const isRight = this.#x(x) > this.box.x + 0.75 * this.box.width;
    const style = { size: TICK_SIZE, anchor: isRight ? "end" as const : "start" as const };
    const top = Math.max(this.box.y + 16, this.#y(y) - 8);
    this.#marks.push(text(this.#x(x) + (isRight ? -12 : 12), top, content, style));
    return this;
  }

  /** Above the frame. */
  caption(content: string): this {
    const { x, y, width } = this.box;
    this.#marks.push(
      text(x, y - 7, content, { size: TICK_SIZE, colour: MUTED, maxWidth: width + 40 }),
    );
    return this;
  }

  #add(name: Shape["name"], attributes: Attributes): this {
    this.#marks.push({ name, attributes });
    return this;
  }

  shapes(): Shape[] {
    const { x, y, width, height } = this.box;
    const bottom = y + height;
    const xTicks = ticksOf(this.#x, this.xAxis, Math.round(width / 100));
    const yTicks = ticksOf(this.#y, this.yAxis, Math.round(height / 70));
    const numbersWidth = TICK_LETTER_PIXELS * Math.max(2, ...yTicks.map(([, name]) => name.length));
    const strokes = [
      `M${x - 0.5} ${y - 0.5}h${width + 1}v${height + 1}h${-width - 1}z`,
      ...xTicks.map(([at]) => `M${at - 0.5} ${bottom}v5`),
      ...yTicks.map(([at]) => `M${x} ${at + 0.5}h-5`),
    ];
    const [label, tick] = [{ anchor: "middle" }, { size: TICK_SIZE, anchor: "middle" }] as const;
    return [
      ...this.#marks,
      { name: "path", attributes: { d: strokes.join(""), fill: "none", stroke: INK } },
      text(x + width / 2, bottom + 41, this.xAxis.label, label),
      text(x - numbersWidth - 18, y + height / 2, this.yAxis.label, { ...label, isUpright: true }),
      ...xTicks.map(([at, name]) => text(at, bottom + 20, name, tick)),
      ...yTicks.map(([at, name]) => text(x - 8, at + 5, name, { ...tick, anchor: "end" })),
    ];
  }
}
