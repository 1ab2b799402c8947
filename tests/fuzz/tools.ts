import assert from "node:assert/strict";
import * as fc from "fast-check";
import { textOf } from "../../lib/mcp/client.ts";
import { damage, damaged } from "./damage.ts";
import { anyPath } from "./paths.ts";
import { writeSamples } from "./samples.ts";
import { USES } from "./uses.ts";

/** By a parameter's name and description, the files that take a call past its first check. */
const FITTING_FILES = [
  [/Any format|a product/, null],
  [/^mask_file/, ["a.mask"]],
  [/ PSRFITS$/, ["a.fits"]],
  [/Raw data|Filterbank|Later parts/, ["a.fil", "a.fits"]],
  [/_ACCEL_/, ["series_ACCEL_0"]],
  [/groups\.txt/, ["groups.txt"]],
];
const NO_NUMBER = /\b(NaN|Infinity)\b/;
const ODD_NUMBERS = [0, -1, 1, 2, 0.5, 5e-324, 1e-9, 2 ** 31, 2 ** 53, 1e308, -1e308];
const ODD_TEXTS = ["", " ", "-o", "0:1", "9:0", "__proto__", "[", "*", "<b>", "x".repeat(5000)];

function fittingTexts(name, { description = "" }, { names, runId, candidateIds }) {
  if (/run_ids?$|^workdir$/.test(name)) return [runId];
  if (name.endsWith("candidate_id")) return candidateIds;
  const about = `${name} ${description}`;
  const fitting = FITTING_FILES.find(([pattern]) => pattern.test(about));
  if (fitting) return fitting[1] ?? names;
  const suffixes = description.match(/\.[a-z]+/g) ?? [];
  const files = names.filter((file) => suffixes.some((suffix) => file.endsWith(suffix)));
  return files.length > 0 ? files : ["0:1", "gray"];
}

/** Values that the schema allows, its edges among them. */
function allowed(name, schema, context) {
  const { type, minimum: min = -1e6, maximum: max = 1e6 } = schema;
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (type === "boolean") return fc.boolean();
  if (type === "string") return fc.constantFrom(...fittingTexts(name, schema, context));
  if (type === "array") {
    const item = allowed(name, { description: schema.description, ...schema.items }, context);
    return fc.array(item, { minLength: schema.minItems ?? 0, maxLength: 3 });
  }
  const usual = [min, max, ...ODD_NUMBERS, 0.01, 4, 16, 50].filter((value) =>
    value >= min && value <= max && (type === "number" || Number.isInteger(value))
  );
  const any = type === "number" ? fc.double({ min, max, noNaN: true }) : fc.integer({ min, max });
  return fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...usual) }, any);
}

/** A call that the schema allows, in which one argument is sometimes anything at all. */
function calls({ properties, required = [] }, context) {
  const { background: _, workflow_run_id: __, ...own } = properties;
  const fields = Object.entries(own).map(([name, schema]) => {
    const value = allowed(name, schema, context);
    const isNeeded = required.includes(name) || name === "input_file";
    return [name, isNeeded ? value : fc.oneof({ weight: 3, arbitrary: fc.constant() }, value)];
  });
  const anything = fc.oneof(
    fc.constantFrom(...ODD_NUMBERS, ...ODD_TEXTS, ...context.names),
    fc.jsonValue({ maxDepth: 2 }),
    anyPath,
  );
  const spoilt = fc.dictionary(fc.constantFrom("workflow_run_id", ...Object.keys(own)), anything, {
    maxKeys: 1,
  });
  return fc.tuple(fc.record(Object.fromEntries(fields)), fc.oneof(fc.constant({}), spoilt))
    .map(([args, spoiling]) => ({ ...args, ...spoiling }));
}

/** How calls ended, by code: a run in which all are refused alike has shown little. */
export const OUTCOMES = {};

/** The client has held the result against the output schema, which a NaN (sent as null) fails. */
async function assertAnswered(server, name, args, fileBytes) {
  const answer = await server.connection.callRaw(name, args);
  const text = textOf(answer);
  const { run_id, status, error_code } = answer.structuredContent ?? {};
  const outcome = answer.isError ? text.split(":")[0] : error_code ?? status ?? "answered";
  OUTCOMES[outcome] = (OUTCOMES[outcome] ?? 0) + 1;
  if (status === "RUNNING") {
    assert.notEqual((await server.call("cancel_run", { run_id })).status, "RUNNING");
  }
  assert.doesNotMatch(text, /INTERNAL_ERROR/, text.slice(0, 600));
  if (answer.isError) assert.match(text, /^[A-Z_]+: .+\. .+/s);
  // A damaged name may hold these words, and is repeated as it is.
  else if (!/NaN|Infinity/.test(JSON.stringify(args) + new TextDecoder().decode(fileBytes))) {
    assert.doesNotMatch(
      text,
      NO_NUMBER,
      text.slice(Math.max(0, text.search(NO_NUMBER) - 200)).slice(0, 400),
    );
  }
  assert.ok(text.length < 50_000, `an answer of ${text.length} characters`);
}

export async function fuzzArguments(check, server) {
  const names = [...(await writeSamples(server.home)).keys()];
  const search = await server.run("search", {
    input_file: "a.fil",
    engine: "builtin",
    dm_high: 99,
  });
  const candidateIds = search.result.candidates.map(({ candidate_id }) => candidate_id);
  for (const { name, inputSchema } of (await server.client.listTools()).tools) {
    const arbitrary = calls(inputSchema, { names, runId: search.run_id, candidateIds });
    await check(name, arbitrary, (args) => assertAnswered(server, name, args));
  }
}

/** A file that its reader accepts can still hold numbers that break what is worked out from them. */
export async function fuzzFiles(check, server, tools) {
  const samples = await writeSamples(server.home);
  for (const [file, bytes] of samples) {
    const assertAnsweredAfter = async (harm, calls) => {
      const harmed = damaged(bytes, harm);
      await server.home.write(file, harmed);
      for (const [tool, args] of calls) {
        await assertAnswered(server, `presto_${tool}`, args, harmed);
      }
    };
    const asked = file === "series.inf" ? [file, "series.dat", "series.fft"] : [file];
    for (const tool of tools) {
      const calls = asked.map((file) => [tool, { file }]);
      await check(`${tool} of ${file}`, damage, (harm) => assertAnsweredAfter(harm, calls));
    }
    if (file in USES) {
      const cases = fc.tuple(damage, fc.constantFrom(...USES[file]));
      await check(`uses of ${file}`, cases, ([harm, use]) => assertAnsweredAfter(harm, [use]));
    }
    await server.home.write(file, bytes);
  }
}
