import pLimit from "p-limit";
import { z } from "zod";
import { messageOf } from "../../errors.ts";
import { readFolder } from "../../runs/run_folders.ts";
import type { Services } from "../../runs/services.ts";
import type { RunStore } from "../../runs/store.ts";
import { readLabels } from "../labels.ts";
import { readStoredSearch } from "../stored_search.ts";
import { type Beam, beamSchema, toBeam } from "./beam.ts";
import { appendLines, readLines, withJournal } from "./journal.ts";
import { Survey } from "./survey.ts";
import { listsCandidates } from "../../runs/manifest.ts";

const READS_AT_ONCE = 32;

/** `beam` is null for a run that can never have candidates, and absent for one to be read again. */
const entrySchema = z.object({ runId: z.string(), beam: beamSchema.nullish() });
type Entry = z.infer<typeof entrySchema>;

/** A search that has not finished, or is damaged, may yet give a beam. */
async function readEntry(
  { store, settings }: Services,
  runId: string,
  warnings: string[],
): Promise<Entry> {
  const manifest = await store.readIfWhole(runId, warnings);
  if (!manifest) return { runId };
  if (!listsCandidates(manifest) || manifest.arguments?.dry_run) return { runId, beam: null };
  if (manifest.status !== "SUCCESS") return { runId };
  try {
    const search = await readStoredSearch(settings, await readFolder(store, runId, manifest));
    return { runId, beam: toBeam(search, await readLabels(store, runId, warnings)) };
  } catch (error) {
    warnings.push(`The search ${runId} is left out. ${messageOf(error)}`);
    return { runId };
  }
}

/** One server's copy of the journal. */
class BeamIndex {
  readonly #beams = new Map<string, Beam | null>();
  #read = { identity: "", bytes: 0 };
  #survey = new Survey([]);

  #take({ runId, beam }: Entry): void {
    if (beam === undefined) this.#beams.delete(runId);
    else this.#beams.set(runId, beam);
  }

  async #catchUp(journal: Deno.FsFile): Promise<void> {
    const { ino, birthtime, size } = await journal.stat();
    const identity = `${ino} ${birthtime?.getTime()}`;
    if (identity !== this.#read.identity || size < this.#read.bytes) {
      this.#beams.clear();
      this.#read = { identity, bytes: 0 };
    }
    for await (const line of readLines(journal, this.#read.bytes, size)) {
      const entry = entrySchema.safeParse(line).data;
      if (entry) this.#take(entry);
    }
    this.#read.bytes = size;
  }

  async refresh(
    services: Services,
    journal: Deno.FsFile | null,
    warnings: string[],
  ): Promise<Survey> {
    // Without a journal nothing tells of a new label.
    if (journal) await this.#catchUp(journal);
    else this.#beams.clear();
    const runIds = await services.store.listIds();
    const unknown = runIds.filter((runId) => !this.#beams.has(runId));
    await pLimit(READS_AT_ONCE).map(unknown, async (runId) => {
      this.#take(await readEntry(services, runId, warnings));
    });
    const settled = unknown.filter((runId) => this.#beams.has(runId));
    await appendLines(journal, settled.map((runId) => ({ runId, beam: this.#beams.get(runId) })));
    if (journal && settled.length > 0) this.#read.bytes = (await journal.stat()).size;
    const beams = runIds.map((runId) => this.#beams.get(runId)).filter((beam) => !!beam);
    const before = this.#survey.beams;
    const isSame = beams.length === before.length && beams.every((beam, at) => beam === before[at]);
    return isSame ? this.#survey : this.#survey = new Survey(beams);
  }
}

const indexes = new WeakMap<RunStore, BeamIndex>();

/** All the finished searches in the runs folder. It is the same object until they change. */
export function readSurvey(services: Services, warnings: string[] = []): Promise<Survey> {
  const index = indexes.get(services.store) ?? new BeamIndex();
  indexes.set(services.store, index);
  return withJournal(services.store, (journal) => index.refresh(services, journal, warnings));
}
