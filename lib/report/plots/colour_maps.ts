import { rgb } from "d3-color";
import { scaleLinear } from "d3-scale";
import * as chromatic from "d3-scale-chromatic";
import { invalidArgument, quote } from "../../errors.ts";

type Ramp = (fraction: number) => string;

export const COLOUR_LEVELS = 256;

function through(...colours: string[]): Ramp {
  return scaleLinear(colours.map((_, at) => at / (colours.length - 1)), colours);
}

/** By matplotlib's names. */
const RAMPS = new Map<string, Ramp>(Object.entries({
  viridis: chromatic.interpolateViridis,
  plasma: chromatic.interpolatePlasma,
  inferno: chromatic.interpolateInferno,
  magma: chromatic.interpolateMagma,
  cividis: chromatic.interpolateCividis,
  turbo: chromatic.interpolateTurbo,
  cubehelix: chromatic.interpolateCubehelixDefault,
  Greys: chromatic.interpolateGreys,
  Blues: chromatic.interpolateBlues,
  Greens: chromatic.interpolateGreens,
  Oranges: chromatic.interpolateOranges,
  Purples: chromatic.interpolatePurples,
  Reds: chromatic.interpolateReds,
  YlGnBu: chromatic.interpolateYlGnBu,
  YlOrRd: chromatic.interpolateYlOrRd,
  RdBu: chromatic.interpolateRdBu,
  Spectral: chromatic.interpolateSpectral,
  gray: through("#000", "#fff"),
  grey: through("#000", "#fff"),
  gist_gray: through("#000", "#fff"),
  binary: through("#fff", "#000"),
  gist_yarg: through("#fff", "#000"),
  hot: through("#0b0000", "#500", "#a00", "#f00", "#f50", "#fa0", "#ff0", "#ff8", "#fff"),
  afmhot: through("#000", "#800000", "#ff8000", "#ffff80", "#fff"),
  coolwarm: through("#3b4cc0", "#8db0fe", "#ddd", "#f49a7b", "#b40426"),
  jet: through("#008", "#00f", "#08f", "#0ff", "#8f8", "#ff0", "#f80", "#f00", "#800"),
}));

/** Case does not matter, and `_r` reverses a map. */
export function requireColourMap(name = "viridis"): Ramp {
  const [, base, reversed] = /^(.*?)(_r)?$/s.exec(name.trim().toLowerCase())!;
  const ramp = [...RAMPS].find(([known]) => known.toLowerCase() === base)?.[1];
  if (ramp) return reversed ? (fraction) => ramp(1 - fraction) : ramp;
  throw invalidArgument(
    `there is no colour map ${quote(name)}`,
    `Choose one of ${[...RAMPS.keys()].join(", ")}; add _r to reverse it.`,
  );
}

/** Red, green and blue of each level in turn. */
export function colourTable(name?: string): Uint8ClampedArray {
  const ramp = requireColourMap(name);
  const colours = Array.from(
    { length: COLOUR_LEVELS },
    (_, at) => rgb(ramp(at / (COLOUR_LEVELS - 1))),
  );
  return Uint8ClampedArray.from(colours.flatMap(({ r, g, b }) => [r, g, b]));
}
