import type { Progress } from "../runs/manifest.ts";

const LEAST_GAP_MS = 200;

export interface ProgressUpdate {
  progress: number;
  total?: number;
  message: string;
}

/**
 * The protocol wants a value that only rises, but each stage of a run counts from zero. So the
 * value is the share done of the current stage, or a hair above the last one sent.
 */
export function throttledProgress(
  send: (update: ProgressUpdate) => void,
): (progress: Progress) => void {
  let last = { ms: -Infinity, percent: -1, stage: "", done: -1 };
  return ({ stage, done, total, eta_s }) => {
    const ms = performance.now();
    const isNews = stage !== last.stage || (done !== last.done && ms - last.ms >= LEAST_GAP_MS);
    if (!isNews) return;
    const share = Math.min(100 * done / Math.max(total, 1e-9), 99.9);
    const percent = Math.max(share, last.percent + (100 - last.percent) * 1e-4);
    last = { ms, percent, stage, done };
    const left = eta_s === null ? "" : `, about ${eta_s} s left`;
    send({ progress: percent, total: 100, message: `${stage}${left}` });
  };
}
