import type { Progress } from "../runs/manifest.ts";

const LEAST_GAP_MS = 200;

export interface ProgressUpdate {
  progress: number;
  total?: number;
  message: string;
}

/** The protocol wants a value that always rises, so one that stands still is sent a hair higher. */
export function throttledProgress(
  send: (update: ProgressUpdate) => void,
): (progress: Progress) => void {
  let last = { ms: -Infinity, percent: -0.01, stage: "", done: -1 };
  return ({ stage, done, eta_s, percent: reached }) => {
    const ms = performance.now();
    const isNews = stage !== last.stage || (done !== last.done && ms - last.ms >= LEAST_GAP_MS);
    if (!isNews) return;
    const percent = Math.max(Math.min(reached, 99.9), last.percent + (100 - last.percent) * 1e-4);
    last = { ms, percent, stage, done };
    const left = eta_s === null ? "" : `, about ${eta_s} s left`;
    send({ progress: percent, total: 100, message: `${stage}${left}` });
  };
}
