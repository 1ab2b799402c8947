import type { Engine } from "../engine.ts";
import { dmsPerBatch, downsamplings, estimate } from "./budget.ts";
import { BuiltinSession } from "./session.ts";

/** Searches on Workers, with no PRESTO. It does no acceleration search. */
export const builtinEngine: Engine = {
  frame: (_run, observation) => Promise.resolve(observation.frame),
  downsamplings,
  dmsPerBatch,
  estimate,
  open: (job) => Promise.resolve(new BuiltinSession(job)),
};
