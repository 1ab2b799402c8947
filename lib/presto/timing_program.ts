import type { TimingProgram } from "../formats/timing/sites.ts";
import type { Run } from "../runs/run.ts";
import type { Command } from "../sandbox/batch.ts";

/** For a tool's needs. */
export const EITHER_TIMING_PROGRAM = "tempo2 or tempo";

export async function findTimingProgram(run: Run): Promise<TimingProgram> {
  const { capabilities } = await run.services.sandbox.ready();
  return capabilities.programs.includes("tempo2") ? "tempo2" : "tempo";
}

/** tempo2 grows its clock tables line by line, which takes seconds if each growth maps memory anew. */
export function tempo2Command(...flags: string[]): Command {
  const env = { MALLOC_MMAP_THRESHOLD_: String(2 ** 25), MALLOC_TRIM_THRESHOLD_: String(2 ** 28) };
  return { argv: ["tempo2", ...flags], env };
}

/** The years 1950 to 2050, which the planetary ephemerides cover. */
export function isPredictable(mjd: number): boolean {
  return mjd >= 33_300 && mjd <= 69_800;
}
