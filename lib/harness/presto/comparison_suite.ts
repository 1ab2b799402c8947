import { usesLocalPresto } from "../../config/child_environment.ts";
import type { Settings } from "../../config/settings.ts";
import { quote } from "../../errors.ts";
import { ifFound } from "../../files.ts";
import type { Table } from "../config/toml.ts";
import { compareVariants, comparisonTable } from "../runs/compare.ts";
import { blocked } from "../status.ts";
import type { Suite } from "./bundle.ts";
import { imageUnderTest } from "./embedded_workspace.ts";
import { ENGINES } from "./suites.ts";

/** With one of these, a search would not be of the seeded data. */
const FIXED_ARGUMENTS = [
  "input_file",
  "more_input_files",
  "resume_run_id",
  "dry_run",
  "background",
];

export async function imageVariant(settings: Settings, image: string): Promise<Table> {
  if (usesLocalPresto(settings.runtime)) {
    const problem =
      `the runtime ${settings.runtime} uses no image, so both sides would be one PRESTO`;
    throw blocked(problem, "Set PRESTO_RUNTIME to docker, podman or apptainer.");
  }
  // An empty name would stand for the configured image.
  if (image.trim() === "") throw blocked("an image's name is empty", "Name two images.");
  // The servers under test have another home, from which a relative path would lead nowhere.
  const path = settings.runtime === "apptainer" ? await ifFound(Deno.realPath(image)) : null;
  return { image: path ?? await imageUnderTest({ ...settings, image }) };
}

export function settingsVariant({ engine, ...search }: Table): Table {
  const fixed = FIXED_ARGUMENTS.find((name) => name in search);
  if (fixed) {
    throw blocked(`${fixed} is set by verify, which searches data of its own`, "Leave it out.");
  }
  if (engine === undefined) return { search };
  if (ENGINES.some((known) => known === engine)) return { engine, search };
  throw blocked(`engine is ${quote(engine)}`, `Give ${ENGINES.join(" or ")}.`);
}

/** Two variants of one search on the same seeds. */
export function comparisonSuite(
  title: string,
  engine: string,
  [first, second]: Table[],
  repeat: number,
): Suite {
  const variants = ["first", "second"];
  return {
    title,
    engine,
    cases: { comparison: { variants: { first, second } } },
    batches: [{ kind: "lab", caseName: "comparison", variants, repeat }],
    notCovered: {},
    conclude(runs, { config }) {
      const [compared] = compareVariants(runs, variants, config.cases.comparison.tolerances);
      const verdicts = compared.metrics.map(({ verdict }) => verdict);
      return Promise.resolve({ verdicts, tables: [comparisonTable(compared)] });
    },
  };
}
