import { ENGINE_NAMES, type EngineName } from "../../search/engines/index.ts";
import type { Table } from "../config/load.ts";
import type { Batch } from "../runs/batch.ts";
import type { Suite } from "./bundle.ts";
import { usesLocalPresto } from "../../config/child_environment.ts";
import type { Settings } from "../../config/settings.ts";
import { quote } from "../../errors.ts";
import { ifFound } from "../../files.ts";
import { compareVariants, comparisonTable } from "../runs/compare.ts";
import { blocked } from "../terms.ts";
import { imageUnderTest } from "./embedded_workspace.ts";

const ACCEPTANCE = ["pulsar", "binary", "burst", "noise", "isolation", "engines", "http", "report"];
const NOT_FOR_BUILTIN = {
  isolation: "the built-in engine starts no sandbox",
  engines: "comparing the engines needs PRESTO",
};
/** Where the drift's power equals the white noise's. At a period of 4 s it is 16 times that. */
const KNEES_HZ = { white: 0, red: 1 };

export function acceptanceSuite(engine: EngineName): Suite {
  const notCovered = engine === "builtin" ? { ...NOT_FOR_BUILTIN } : {};
  const names = ACCEPTANCE.filter((name) => !(name in notCovered));
  return {
    title: `presto-mcp verify, ${engine} engine`,
    engine,
    cases: Object.fromEntries(names.map((name) => [name, {}])),
    batches: names.map((caseName) => ({
      kind: "verify",
      caseName,
      variants: ["baseline"],
      repeat: 1,
    })),
    notCovered,
  };
}

export function recoverySuite(engines: EngineName[], repeat: number): Suite {
  const variants = Object.fromEntries(
    engines.flatMap((engine) =>
      Object.entries(KNEES_HZ).map(([noise, kneeHz]) => [
        `${engine}-${noise}`,
        { engine, red_noise_knee_hz: kneeHz },
      ])
    ),
  );
  const batch = (caseName: string): Batch => (
    { kind: "lab", caseName, variants: Object.keys(variants), repeat }
  );
  return {
    title: "Recovery of pulsars in simulated noise",
    engine: engines[0],
    cases: { recovery: { variants }, false_alarms: { variants } },
    batches: [batch("recovery"), batch("false_alarms")],
    notCovered: {},
    conclude: async (runs, workspace) =>
      (await import("./recovery_findings.ts")).concludeRecovery(runs, workspace),
  };
}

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
  if (ENGINE_NAMES.some((known) => known === engine)) return { engine, search };
  throw blocked(`engine is ${quote(engine)}`, `Give ${ENGINE_NAMES.join(" or ")}.`);
}

/** Two variants of one search on the same seeds. */
export function comparisonSuite(
  title: string,
  engine: EngineName,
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
