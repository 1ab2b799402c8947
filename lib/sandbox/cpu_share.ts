import { hostResources } from "./runtime.ts";

const atWork = new Set<object>();

/** The CPUs for one of those that now work side by side on this machine. Ask again for each task. */
export function takeCpuShare(taker: object): number {
  return Math.ceil(hostResources().cpus / atWork.add(taker).size);
}

export function releaseCpuShare(taker: object): void {
  atWork.delete(taker);
}
