import { dirname, join } from "path";
import { toCodedError } from "../../errors.ts";
import { writeAtomically, writeJson } from "../../files.ts";
import { mimeTypeOf } from "../../formats/mime.ts";
import { failureEvent, type Log, type LogEvent, withFields } from "../../log/events.ts";
import { stamp, toRecord } from "../../log/records.ts";
import { Redactor } from "../../log/redaction.ts";
import { formatStatus, type TimelineEntry, toTimelineEntry } from "../../log/timeline.ts";
import { newRunId } from "../../runs/run_id.ts";
import type { Artifact, ArtifactKind, BundleResult } from "./result.ts";

const MAX_STEM_CHARACTERS = 50;

type About = Partial<Pick<Artifact, "source_file" | "candidate_id" | "description">>;

/** A name that every file system takes and that needs no quoting in a link. */
export function fileStem(path: string): string {
  const stem = path.split(/[/\\]/).pop()!.replace(/(?<=.)\.[^.]*$/, "").normalize();
  return [...stem.replace(/[^\p{L}\p{N}_+.-]+|^[.-]/gu, "_")].slice(0, MAX_STEM_CHARACTERS).join(
    "",
  );
}

async function claimFolder(parent: string, name: string): Promise<string> {
  await Deno.mkdir(parent, { recursive: true });
  for (let count = 1;; count++) {
    const path = join(parent, count === 1 ? name : `${name}_${count}`);
    try {
      await Deno.mkdir(path);
      return path;
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    }
  }
}

/** One report's folder under outputs/, and the record of what is published in it. */
export class BundleFolder {
  readonly createdAt = new Date().toISOString();
  readonly artifacts: Artifact[] = [];
  readonly errors: string[] = [];
  readonly notes: string[] = [];
  readonly #timeline: TimelineEntry[] = [];
  /** In lower case, as some file systems tell no case apart. */
  readonly #takenPaths = new Set<string>();
  readonly #log: Log;

  private constructor(
    readonly id: string,
    readonly dir: string,
    readonly tool: string,
    readonly warnings: string[],
    log: Log,
  ) {
    this.#log = withFields(log, { workflow_id: id, run_id: id, tool_name: `presto.${tool}` });
  }

  static async create(
    outputsDir: string,
    inputFile: string | null,
    { tool, warnings, log }: { tool: string; warnings: string[]; log: Log },
  ): Promise<BundleFolder> {
    const id = newRunId();
    const name = `${fileStem(inputFile ?? "") || "report"}__${id.split("-")[0]}`;
    const folder = new BundleFolder(id, await claimFolder(outputsDir, name), tool, warnings, log);
    await Deno.mkdir(join(folder.dir, "assets"));
    folder.#record({ event_type: "workflow_started", message: tool });
    return folder;
  }

  get status(): BundleResult["status"] {
    return this.errors.length > 0 ? "failed" : this.warnings.length > 0 ? "partial" : "success";
  }

  pathsOf(kind: ArtifactKind): string[] {
    return this.artifacts.filter((made) => made.artifact_kind === kind).map((made) => made.path);
  }

  /** `<folder>/<stem>.png`, with `_2`, `_3` and so on where that is taken. */
  freshPngPath(folder: string, stem: string): string {
    for (let count = 1;; count++) {
      const path = `${folder}/${stem}${count === 1 ? "" : `_${count}`}.png`;
      if (!this.#takenPaths.has(path.toLowerCase())) return path;
    }
  }

  /** `content` is the bytes or text, or a file to copy. Gives `path` back. */
  async publish(
    kind: ArtifactKind,
    path: string,
    content: string | Uint8Array | { copyOf: string },
    about: About = {},
  ): Promise<string> {
    const target = join(this.dir, path);
    await Deno.mkdir(dirname(target), { recursive: true });
    if (typeof content === "object" && "copyOf" in content) {
      await Deno.copyFile(content.copyOf, target);
    } else await writeAtomically(target, content);
    this.#takenPaths.add(path.toLowerCase());
    this.artifacts.push({
      artifact_id: `${kind}-${String(this.artifacts.length + 1).padStart(3, "0")}`,
      artifact_kind: kind,
      path,
      source_file: about.source_file ?? null,
      created_by_tool: `presto.${this.tool}`,
      candidate_id: about.candidate_id ?? null,
      mime_type: mimeTypeOf(path) ?? "application/octet-stream",
      description: about.description ?? null,
      size_bytes: (await Deno.stat(target)).size,
    });
    this.#log({
      level: "DEBUG",
      event_type: "artifact_generated",
      message: path,
      artifact_paths: [target],
      metadata: { artifact_type: kind, candidate_id: about.candidate_id },
    });
    return path;
  }

  /** A second name for what is published already. */
  async alsoAs(path: string, otherPath: string): Promise<void> {
    await Deno.mkdir(dirname(join(this.dir, otherPath)), { recursive: true });
    await Deno.copyFile(join(this.dir, path), join(this.dir, otherPath));
  }

  /** A step that fails is an error of the report; the other steps are still taken. */
  async step(name: string, work: () => Promise<unknown>): Promise<void> {
    const startMs = performance.now();
    const own = { step_id: name, message: name };
    this.#record({ ...own, level: "DEBUG", event_type: "step_started" });
    const error = await work().then(() => null, toCodedError);
    if (error) this.errors.push(`${name}: ${error.message}`);
    const duration_ms = Math.round(performance.now() - startMs);
    this.#record(
      error ? { ...failureEvent(error, duration_ms), ...own, event_type: "step_failed" } : {
        ...own,
        level: "DEBUG",
        event_type: "step_completed",
        status: "completed",
        duration_ms,
      },
    );
  }

  async close(): Promise<void> {
    const event_type = this.status === "failed" ? "workflow_failed" : "workflow_completed";
    this.#record({ event_type, message: this.dir, status: this.status });
    await writeJson(join(this.dir, "timeline.json"), { run_id: this.id, entries: this.#timeline });
    await writeAtomically(join(this.dir, "status.md"), formatStatus(this.id, this.#timeline));
  }

  #record(event: LogEvent): void {
    this.#log(event);
    this.#timeline.push(toTimelineEntry(toRecord(stamp(event), this.id, new Redactor())));
  }
}
