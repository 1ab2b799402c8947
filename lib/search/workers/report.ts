/** Takes the share of a task that is done. */
export type Report = (fractionDone: number) => void;
