import type { Run } from "../runs/run.ts";

/** Each stage's usual part of a search's time, in percent. */
const SPANS = {
  "masking interference": [0, 8],
  "searching DMs": [8, 85],
  "folding": [85, 95],
  "vetting single pulses": [95, 97],
  "writing the report": [97, 100],
} as const;

export function beginSearchStage(run: Run, stage: keyof typeof SPANS): void {
  run.beginStage(stage, SPANS[stage]);
}
