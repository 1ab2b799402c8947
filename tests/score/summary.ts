import { formatTable } from "../../lib/cli/terminal.ts";
import { median } from "../../lib/signal/statistics/robust.ts";

const brief = (value, digits = 4) => Number(value.toPrecision(digits));

function describeSource({ kind, trait, periodS, timeS, dm, widthS, channels, driftBins }) {
  return [
    `${kind} (${trait})`,
    periodS ? `P ${brief(periodS, 7)} s` : `at ${timeS.toFixed(3)} s`,
    `DM ${brief(dm)}`,
    `width ${brief(1000 * widthS, 3)} ms`,
    ...channels ? [`channels ${channels.join("-")}`] : [],
    ...driftBins ? [`z ${brief(driftBins, 2)}`] : [],
  ].join(", ");
}

function describeCandidate({ verdict, method, period_sec, time_sec, dm, snr_or_sigma, reasons }) {
  const place = period_sec ? `P ${brief(period_sec, 7)} s` : `at ${time_sec.toFixed(3)} s`;
  const by = method ? ` by ${method}` : "";
  return `${verdict}${by}, ${place}, DM ${brief(dm)}, S/N ${snr_or_sigma}: ${reasons.join(" | ")}`;
}

/** A line or two for each miss and each false strong candidate of one beam. */
export function describeFaults({ beam: { engine, sky, seed }, trials, falseStrong, error }) {
  const misses = trials.filter(({ found }) => !found).map(({ source, nearest, isListed }) =>
    `MISSED ${describeSource(source)}\n    ${isListed ? "listed as" : "not listed; nearest:"} ${
      nearest ? describeCandidate(nearest) : "none"
    }`
  );
  const inventions = falseStrong.map(({ candidate, echoOf }) =>
    `FALSE${echoOf ? ` (echo of the ${echoOf})` : ""} ${describeCandidate(candidate)}`
  );
  return [...error ? [`FAILED ${error}`] : misses, ...inventions]
    .map((line) => `${engine} ${sky} ${seed}: ${line}`);
}

const share = (count, total) =>
  total === 0 ? "-" : `${count}/${total} ${Math.round(100 * count / total)}%`;

function rowOf(name, trials) {
  const hits = trials.filter(({ found }) => found);
  const kept = median(hits.map(({ found, source }) => found.snr_or_sigma / source.snr));
  const within = (key) => {
    const stated = hits.map(({ errorsOff }) => errorsOff[key]).filter((off) => off !== undefined);
    return share(stated.filter((off) => Math.abs(off) <= 2).length, stated.length);
  };
  return [
    name,
    share(hits.length, trials.length),
    String(trials.filter(({ isListed }) => isListed).length),
    hits.length > 0 ? `${Math.round(100 * kept)}%` : "-",
    within("period"),
    within("dm"),
  ];
}

const groups = (items, keyOf) =>
  [...Map.groupBy(items, keyOf)].sort(([a], [b]) => a.localeCompare(b));

/** The figures of one engine's beams. */
export function summarise(outcomes) {
  const trials = outcomes.flatMap((outcome) => outcome.trials);
  const sources = [
    ["Source", "Found", "Not strong", "S/N kept", "Period in 2 errors", "DM in 2 errors"],
    ...groups(trials, ({ source }) => source.kind).flatMap(([kind, ofKind]) => [
      rowOf(kind, ofKind),
      ...groups(ofKind, ({ source }) => source.trait).filter((_, __, all) => all.length > 1)
        .map(([trait, ofTrait]) => rowOf(`  ${trait}`, ofTrait)),
    ]),
    rowOf("all", trials),
  ];
  const skies = [
    ["Sky", "Beams", "Failed", "False strong", "Per 100 beams", "Of them echoes"],
    ...groups(outcomes, ({ beam }) => beam.sky).map(([sky, beams]) => {
      const inventions = beams.flatMap(({ falseStrong }) => falseStrong);
      const failed = beams.filter(({ error }) => error).length;
      const rate = brief(100 * inventions.length / (beams.length - failed), 3);
      const echoes = inventions.filter(({ echoOf }) => echoOf).length;
      return [sky, beams.length, failed, inventions.length, rate, echoes].map(String);
    }),
  ];
  return [...trials.length > 0 ? [sources] : [], skies].map(formatTable).join("\n\n");
}
