// Runs in the page of a report, and in the server for the viewer in a chat.

/** @typedef {import("../rows.ts").ViewerRow} Row */
/** @typedef {import("../rows.ts").Query} Query */

export const QUICK_LABELS = ["promising", "known", "interference", "noise", "unsure"];
export const VERDICTS = ["strong", "weak", "unvetted", "interference"];
const NO_LABEL = "(none)";
const NO_PERSON = "(no person's)";
/** These find what they name, and not a reason such as "strongest at zero DM". */
const OWN_WORDS = [...VERDICTS, ...QUICK_LABELS, "periodic", "burst"];

/** @type {(row: Pick<Row, "run" | "ownId">) => string} */
export const keyOf = (row) => `${row.run}:${row.ownId}`;

/** @type {(row: Row) => string | undefined} */
export const labelOf = ({ opinions }) =>
  opinions?.person?.label || opinions?.model?.label || undefined;

const wordTest = (word) => (row) => {
  const { person, model } = row.opinions ?? {};
  const names = [row.verdict, row.kind, person?.label, model?.label];
  if (OWN_WORDS.includes(word)) return names.some((name) => name?.toLowerCase() === word);
  const periods = row.period ? [row.period, row.period * 1000] : [];
  const isPeriod = /^\d*\.?\d+$/.test(word) && periods.some((value) => {
    const rounded = value.toFixed(Math.min(20, word.split(".")[1]?.length ?? 0));
    return rounded === word || (word.includes(".") && String(value).startsWith(word));
  });
  const texts = [row.id, row.file, row.known, person?.note, model?.note, ...row.reasons];
  // Any short number is in some run's id.
  return isPeriod ||
    [...names, ...texts, word.length > 5 && row.run].join(" ").toLowerCase().includes(word);
};

const rangeTest = (read, least, most) =>
  (least ?? most) !== undefined &&
  ((row) => read(row) >= (least ?? -Infinity) && read(row) <= (most ?? Infinity));

const testsOf = ({ text = "", verdict, kind, label, ...bounds }) =>
  [
    verdict && ((row) => row.verdict === verdict),
    kind && ((row) => row.kind === kind),
    label === NO_PERSON
      ? (row) => !row.opinions?.person?.label
      : label && ((row) => (labelOf(row) ?? NO_LABEL) === label),
    rangeTest((row) => row.sigma, bounds.min_snr),
    rangeTest((row) => row.dm, bounds.min_dm, bounds.max_dm),
    rangeTest((row) => row.period * 1000, bounds.min_period_ms, bounds.max_period_ms),
    rangeTest((row) => row.time, bounds.min_time_s, bounds.max_time_s),
    ...text.toLowerCase().split(/\s+/).filter(Boolean).map(wordTest),
  ].filter(Boolean);

const filterRows = (rows, query) => {
  const tests = testsOf(query);
  const passing = rows.filter((row) => tests.every((test) => test(row)));
  return query.best_only
    ? passing.filter((row, at) => row.source !== passing[at - 1]?.source)
    : passing;
};

/** Rows without the value come last either way. */
const sortRows = (rows, { sort = "source", descending }) => {
  const read = { label: labelOf, verdict: (row) => VERDICTS.indexOf(row.verdict) }[sort] ??
    ((row) => row[sort]);
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows.map((row) => [read(row), row]).sort(([a], [b]) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return (descending ? -1 : 1) * (typeof a === "string" ? compare(a, b) : a - b);
  }).map(([, row]) => row);
};

/** A step goes on from where a row stood, even if its new label has taken it out of the list. */
const placeOf = (sorted, shown, { from, step = 0 }) => {
  const start = sorted.findIndex((row) => keyOf(row) === from);
  const isShown = shown.has(sorted[start]);
  if (start < 0 || (!isShown && step === 0)) return 0;
  const before = sorted.slice(0, start).filter((row) => shown.has(row)).length;
  return Math.max(0, Math.min(shown.size - 1, before + step - (!isShown && step > 0)));
};

const rough = (value) => value === undefined ? null : Number(value.toPrecision(4));

/**
 * The page that holds the row asked for, and the plot's marks for the first of all that pass.
 * @type {(rows: Row[], query: Query, limits: {pageRows: number, marks: number}) => import("../rows.ts").Page}
 */
export const runQuery = (rows, query, { pageRows, marks }) => {
  const passing = new Set(filterRows(rows, query));
  const sorted = sortRows(rows, query);
  const shown = sorted.filter((row) => passing.has(row));
  const at = placeOf(sorted, passing, query);
  const offset = at - at % pageRows;
  return {
    ...{ matching: shown.length, at, offset, pageRows },
    labelled: rows.filter((row) => row.opinions?.person?.label).length,
    rows: shown.slice(offset, offset + pageRows),
    marks: shown.slice(0, marks).map((row) => [
      ...[keyOf(row), VERDICTS.indexOf(row.verdict)],
      ...[row.sigma, row.dm, row.period, row.time].map(rough),
    ]),
  };
};

const extent = (values) =>
  values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

/** How many characters all the names share at their start, up to the end of a word. */
const sharedLength = (names) => {
  let length = 0;
  while (names.every((name) => length < name.length - 1 && name[length] === names[0][length])) {
    length++;
  }
  return names[0].slice(0, length).replace(/[\p{L}\p{N}]+$/u, "").length;
};

/**
 * What the viewer must know of all the rows. `covered` has the highest DM and the length of each search.
 * @type {(rows: Row[], covered: {dm?: number, time: number}[]) => import("../rows.ts").Outline}
 */
export const outline = (rows, covered) => {
  const valuesOf = (
    read,
    holders = rows,
  ) => [...new Set(holders.flatMap((one) => read(one) ?? []))];
  const files = valuesOf((row) => row.file);
  const occurs = (key) => rows.some((row) => row[key] !== undefined);
  return {
    total: rows.length,
    sources: valuesOf((row) => row.source).length,
    choices: {
      verdict: VERDICTS.filter((verdict) => rows.some((row) => row.verdict === verdict)),
      kind: valuesOf((row) => row.kind),
      label: [...new Set([NO_LABEL, NO_PERSON, ...QUICK_LABELS, ...valuesOf(labelOf)])],
    },
    // The plot spans what was searched, so that the empty part of it shows too.
    spans: Object.fromEntries(
      ["dm", "period", "time"].filter(occurs)
        .map((key) => [key, extent(valuesOf((one) => one[key], [...rows, ...covered]))]),
    ),
    has: { known: occurs("known"), acceleration: rows.some((row) => row.acceleration) },
    sharedName: files.length > 1
      ? [sharedLength(files), sharedLength(files.map((name) => name.split("").reverse().join("")))]
      : null,
  };
};
