import type { Needs } from "../../sandbox/capabilities.ts";
import { METHOD_NAMES, type MethodName } from "../methods/index.ts";
import type { SearchPlan } from "../planning/search_plan.ts";
import type { Engine } from "./engine.ts";

/** What an engine can do. Nothing else in the product goes by its name. */
export interface Abilities {
  /** The methods that it runs. The built-in engine runs the others beside it, and folds. */
  methods: MethodName[];
  /** What it runs in the sandbox; null if it runs in the server. */
  needs: Needs | null;
  load(): Promise<Engine>;
}

export const ENGINES = {
  presto: {
    methods: ["fourier", "single_pulse"],
    needs: {
      programs: [
        ...["prepsubband", "realfft", "rednoise", "accelsearch"],
        "single_pulse_search.py",
      ],
    },
    load: async () => (await import("./presto/engine.ts")).prestoEngine,
  },
  builtin: {
    methods: METHOD_NAMES,
    needs: null,
    load: async () => (await import("./builtin/engine.ts")).builtinEngine,
  },
} satisfies Record<string, Abilities>;

export type EngineName = keyof typeof ENGINES;
export const ENGINE_NAMES = Object.keys(ENGINES) as EngineName[];
export const DEFAULT_ENGINE: EngineName = "presto";

/** The engine that a search chose, and the one that runs each method. */
export interface SearchEngines {
  name: EngineName;
  abilities: Abilities;
  chosen: Engine;
  builtin: Engine;
  of(method: MethodName): Engine;
}

export async function loadEngines(name: EngineName): Promise<SearchEngines> {
  const abilities: Abilities = ENGINES[name];
  const [chosen, builtin] = await Promise.all([abilities.load(), ENGINES.builtin.load()]);
  const of = (method: MethodName): Engine => abilities.methods.includes(method) ? chosen : builtin;
  return { name, abilities, chosen, builtin, of };
}

/** Each engine's part of a plan: the chosen one's first, and the built-in one's last. */
export function sharesOf(engines: SearchEngines, plan: SearchPlan): [Engine, SearchPlan][] {
  const shares = Map.groupBy(plan.batches, ({ methods }) => engines.of(methods[0]));
  return [...new Set([engines.chosen, engines.builtin])]
    .map((engine) => [engine, { ...plan, batches: shares.get(engine) ?? [] }]);
}
