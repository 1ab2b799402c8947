import { invalidArgument } from "../errors.ts";
import { type Inf, readInf } from "../formats/presto/inf.ts";
import { type PulseEvent, readSinglepulse } from "../formats/pulses/singlepulse.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import { findSideFile } from "./series.ts";

const MAX_EVENTS = 2_000_000;
// Times are written to a microsecond, so later samples give the sample time well enough.
const LEAST_SAMPLE_FOR_TIMING = 100;

/** A .singlepulse file, with the .inf of its series if that lies beside it. */
export interface EventsInput {
  path: string;
  given: string;
  inf: Inf | null;
  count: number;
}

/** The events are checked here but not kept: a call may name thousands of files. */
export async function openEvents(file: InputFile, guard: PathGuard): Promise<EventsInput> {
  const { events } = await readSinglepulse(file.path);
  const infFile = await findSideFile(file, "inf", guard);
  const inf = infFile && await readInf(infFile.path);
  return { path: file.path, given: file.given, inf, count: events.length };
}

function tooManyEvents(): Error {
  return invalidArgument(
    `the files hold over ${MAX_EVENTS} events`,
    "Search again with a mask or a higher threshold, or give fewer files.",
  );
}

export function requireFewEvents(inputs: Pick<EventsInput, "path" | "count">[]): void {
  const counts = new Map(inputs.map(({ path, count }) => [path, count]));
  if (counts.values().reduce((sum, count) => sum + count, 0) > MAX_EVENTS) throw tooManyEvents();
}

/** A file that is named twice counts once. */
export async function readAllEvents(inputs: { path: string }[]): Promise<PulseEvent[]> {
  const events: PulseEvent[] = [];
  for (const path of new Set(inputs.map((input) => input.path))) {
    for (const event of (await readSinglepulse(path)).events) events.push(event);
    if (events.length > MAX_EVENTS) throw tooManyEvents();
  }
  return events;
}

/** Series at high DM are often downsampled, so each event tells its own sample time. */
export function eventWidthS(event: PulseEvent, usualSampleTimeS: number): number {
  const isTimed = event.sample >= LEAST_SAMPLE_FOR_TIMING && event.timeS > 0;
  return event.widthSamples * (isTimed ? event.timeS / event.sample : usualSampleTimeS);
}
