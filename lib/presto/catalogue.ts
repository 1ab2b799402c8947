import { CodedError, quote } from "../errors.ts";
import { ifFound } from "../files.ts";
import { type KnownSource, readCatalogue } from "../formats/timing/catalogue.ts";
import type { Services } from "../runs/services.ts";
import { probedCataloguePath } from "../sandbox/probe.ts";
import { unlessAborted } from "../waiting.ts";

const REMEDY = "Set PRESTO_CATALOGUE_FILE to the ATNF catalogue's psrcat.db.";
// Enough for one start of a sandbox, and not for a pull or a wait in a queue.
const PATIENCE_MS = 10_000;

export interface Catalogue {
  origin: string;
  sources: KnownSource[];
}

/**
 * The user's catalogue, or else PRESTO's, which the probe of the sandbox leaves in the cache.
 * It pulls no image and starts no daemon.
 */
export async function findCatalogue(
  { settings, sandbox }: Services,
  signal: AbortSignal,
): Promise<Catalogue> {
  const { catalogueFile } = settings;
  if (catalogueFile) {
    if ((await ifFound(Deno.stat(catalogueFile)))?.isFile) {
      return { origin: "PRESTO_CATALOGUE_FILE", sources: await readCatalogue(catalogueFile) };
    }
    const problem = `PRESTO_CATALOGUE_FILE is ${quote(catalogueFile)}, which is no file`;
    throw new CodedError("BAD_SETTING", problem, REMEDY);
  }
  const path = probedCataloguePath(settings);
  let lack = "this PRESTO has no psr_catalog.txt";
  if (!await ifFound(Deno.stat(path))) {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    try {
      await unlessAborted(sandbox.checkEngine({ repair: false, signal: patience }), patience);
      await unlessAborted(sandbox.ready(), patience);
    } catch (error) {
      signal.throwIfAborted();
      lack = `PRESTO, which has one, is not ready (${
        error instanceof CodedError ? error.code : "no answer yet"
      })`;
    }
  }
  const sources = await ifFound(readCatalogue(path));
  if (!sources) {
    throw new CodedError("NO_CATALOGUE", `there is no pulsar catalogue: ${lack}`, REMEDY);
  }
  return { origin: "PRESTO's psr_catalog.txt", sources };
}
