import { mjdOf } from "../../observation/epoch.ts";
import type { Finding } from "../verdicts.ts";
import type { Beam } from "./beam.ts";
import { findCoincidences } from "./coincidence.ts";

/** Among more, the crowd of other nights' candidates would hide one night's interference. */
const MAX_SESSION_BEAMS = 200;
const LONGEST_SESSION_DAYS = 2 ** 15;
const SHORTEST_SESSION_DAYS = 2 ** -6;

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

  readonly runIds: Set<string>;

  constructor(readonly beams: Beam[]) {
    this.runIds = new Set(beams.map(({ runId }) => runId));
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
