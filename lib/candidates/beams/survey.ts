import pLimit from "p-limit";
import { mjdOf } from "../../observation/epoch.ts";
import { readFolder } from "../../runs/run_folders.ts";
import type { Services } from "../../runs/services.ts";
import type { RunStore } from "../../runs/store.ts";
import { readStoredSearch } from "../stored_search.ts";
import type { Finding } from "../verdicts.ts";
import { type Beam, findCoincidences } from "./coincidence.ts";

/** Among more, the crowd of other nights' candidates would hide one night's interference. */
const MAX_SESSION_BEAMS = 200;
const LONGEST_SESSION_DAYS = 2 ** 15;
const SHORTEST_SESSION_DAYS = 2 ** -6;
const READS_AT_ONCE = 32;

/** Cut at fixed dates, so that new nights leave the sessions of old ones as they are. */
function sessionsOf(beams: Beam[], days: number): Beam[][] {
  if (beams.length <= MAX_SESSION_BEAMS || days < SHORTEST_SESSION_DAYS) return [beams];
  const parts = Map.groupBy(beams, (beam) => Math.floor(mjdOf(beam.observation!.start) / days));
  return [...parts.values()].flatMap((part) => sessionsOf(part, days / 2));
}

/** Searches taken together: the one place that knows what other beams say of a candidate. */
export class Survey {
  readonly #sessions = new Map<string, Beam[]>();
  readonly #findings = new Map<Beam[], Map<string, Map<string, Finding>>>();

  constructor(readonly beams: Beam[]) {
    const placed = beams.filter(({ observation }) => observation?.position);
    const site = (beam: Beam): string => `${beam.observation!.telescope} ${beam.isSynthetic}`;
    for (const ofSite of Map.groupBy(placed, site).values()) {
      for (const session of sessionsOf(ofSite, LONGEST_SESSION_DAYS)) {
        for (const { runId } of session) this.#sessions.set(runId, session);
      }
    }
  }

  /** By candidate id. */
  findingsOn(runId: string): Map<string, Finding> {
    const session = this.#sessions.get(runId) ?? [];
    if (!this.#findings.has(session)) this.#findings.set(session, findCoincidences(session));
    return this.#findings.get(session)!.get(runId) ?? new Map();
  }
}

/** What each run that can no longer change has given: null for all but a search. */
const settledRuns = new WeakMap<RunStore, Map<string, Beam | null>>();

/** All the finished searches in the runs folder, oldest first. */
export async function readBeams({ store, settings }: Services): Promise<Beam[]> {
  const settled = settledRuns.get(store) ?? new Map<string, Beam | null>();
  settledRuns.set(store, settled);
  const runIds = (await store.listIds()).reverse();
  await pLimit(READS_AT_ONCE).map(runIds.filter((id) => !settled.has(id)), async (runId) => {
    const manifest = await store.readIfWhole(runId);
    if (manifest && manifest.tool !== "search") settled.set(runId, null);
    if (manifest?.tool !== "search" || manifest.status !== "SUCCESS") return;
    const folder = await readFolder(store, runId, manifest);
    settled.set(runId, await readStoredSearch(settings, folder).catch(() => null));
  });
  return runIds.flatMap((runId) => settled.get(runId) ?? []);
}
