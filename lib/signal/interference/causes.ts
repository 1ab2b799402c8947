/** Why a cell is blanked; 0 if it is not. The first cause found stands. */
export const Cause = {
  dead: 1,
  dropout: 2,
  absurd: 3,
  given: 4,
  interference: 5,
  step: 6,
} as const;

export type CauseName = keyof typeof Cause;
