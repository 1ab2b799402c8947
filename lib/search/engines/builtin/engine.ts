import { chooseFrame } from "../../../presto/frame.ts";
import type { Engine } from "../engine.ts";
import { dmsPerBatch, downsamplings, estimate } from "./budget.ts";
import { BuiltinSession } from "./session.ts";

/** Searches on Workers, with no PRESTO. */
export const builtinEngine: Engine = {
  frame: (run, observation, wish) => chooseFrame(run, observation, wish, { byPresto: false }),
  downsamplings,
  dmsPerBatch,
  estimate,
  open: (job) => Promise.resolve(new BuiltinSession(job)),
};
