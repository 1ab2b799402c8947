import { join } from "path";
import { ifFound, listPlainFiles, writeAll } from "../files.ts";

const MAX_BYTES = 10 * 2 ** 20;
const BACKUP_COUNT = 10;
const SERVER_FILE = /^server-(\d{8}T\d{6}Z-\w{6})\.(log|jsonl)(\.\d+)?$/;

/** One of a server's two logs, with its backups and its mirror `latest.*`. */
export class RotatingLog implements Disposable {
  #sizeBytes = 0;

  private constructor(
    private readonly path: string,
    private file: Deno.FsFile,
    private readonly mirror: Deno.FsFile | null,
    private readonly maxBytes: number,
  ) {}

  static async open(path: string, mirrorPath: string, maxBytes = MAX_BYTES): Promise<RotatingLog> {
    const file = await openHeld(path);
    // A new file, so that an older server that still runs writes to the one that has gone.
    // Not opened for appending, since Windows could then not truncate it.
    const mirror = await ifFound(Deno.remove(mirrorPath))
      .then(() => Deno.open(mirrorPath, { createNew: true, write: true })).catch(() => null);
    return new RotatingLog(path, file, mirror, maxBytes);
  }

  async append(lines: string[]): Promise<void> {
    const bytes = new TextEncoder().encode(lines.join(""));
    if (this.#sizeBytes > 0 && this.#sizeBytes + bytes.length > this.maxBytes) await this.#rotate();
    this.#sizeBytes += bytes.length;
    await Promise.all([writeAll(this.file, bytes), this.mirror && writeAll(this.mirror, bytes)]);
  }

  async #rotate(): Promise<void> {
    for (let age = BACKUP_COUNT - 1; age >= 0; age--) {
      await ifFound(
        Deno.rename(age ? `${this.path}.${age}` : this.path, `${this.path}.${age + 1}`),
      );
    }
    const full = this.file;
    this.file = await openHeld(this.path);
    full.close();
    this.#sizeBytes = 0;
    await this.mirror?.truncate();
    await this.mirror?.seek(0, Deno.SeekMode.Start);
  }

  [Symbol.dispose](): void {
    this.file.close();
    this.mirror?.close();
  }
}

/** The lock tells other servers that this one still runs. Windows would let nobody write. */
async function openHeld(path: string): Promise<Deno.FsFile> {
  const file = await Deno.open(path, { create: true, append: true, read: true });
  if (Deno.build.os !== "windows") await file.tryLock(false).catch(() => {});
  return file;
}

async function isInUse(path: string): Promise<boolean> {
  using file = await ifFound(Deno.open(path, { write: true }));
  return file !== null && !await file.tryLock(true);
}

/** Keeps the files of the newest starts, and of every server that still runs. */
export async function removeOldStarts(folder: string, keptCount: number): Promise<void> {
  const names = (await listPlainFiles(folder)).filter((name) => SERVER_FILE.test(name));
  const starts = Map.groupBy(names, (name) => SERVER_FILE.exec(name)![1]);
  for (const [id, files] of [...starts].slice(0, -keptCount)) {
    if (await isInUse(join(folder, `server-${id}.log`))) continue;
    await Promise.all(files.map((name) => ifFound(Deno.remove(join(folder, name)))));
  }
}
