import type { Batch } from "../runs/batch.ts";
import type { Suite } from "./bundle.ts";

export const ENGINES = ["builtin", "presto"];

const ACCEPTANCE = ["pulsar", "binary", "burst", "noise", "isolation", "engines", "http", "report"];
const NOT_FOR_BUILTIN = {
  isolation: "the built-in engine starts no sandbox",
  engines: "comparing the engines needs PRESTO",
};
/** Where the drift's power equals the white noise's. At a period of 4 s it is 16 times that. */
const KNEES_HZ = { white: 0, red: 1 };

export function acceptanceSuite(engine: string): Suite {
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

export function recoverySuite(engines: string[], repeat: number): Suite {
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
