import type { Engine } from "./engine.ts";
import type { EngineName } from "../planning/plan_types.ts";

export async function loadEngine(name: EngineName): Promise<Engine> {
  if (name === "builtin") return (await import("./builtin/engine.ts")).builtinEngine;
  return (await import("./presto/engine.ts")).prestoEngine;
}
