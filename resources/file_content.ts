import { readAt, statPlainFile } from "../lib/files.ts";
import { mimeTypeOf } from "../lib/formats/mime.ts";
import type { InputFile } from "../lib/runs/path_guard.ts";
import { MAX_INLINE_BYTES } from "../lib/runs/summaries.ts";
import { type Content, jsonContent } from "./define.ts";

export const MAX_LOG_KIB = 128;
const MAX_LOG_BYTES = MAX_LOG_KIB * 1024;
// In base64 this stays well inside the 10 MiB that clients buffer.
const MAX_BLOB_BYTES = 4 * 2 ** 20;

const BLOB_TYPE = /^(image\/(png|jpeg)|application\/pdf)$/;

/** The start and the end of a long log: the set-up is at one and the cause of a failure at the other. */
export async function logContent(path: string): Promise<Content> {
  const size = (await statPlainFile(path))?.size;
  if (!size) return { mimeType: "text/plain", text: "" };
  using file = await Deno.open(path);
  const read = async (offset: number, length: number): Promise<string> =>
    new TextDecoder().decode(await readAt(file, offset, length));
  if (size <= MAX_LOG_BYTES) return { mimeType: "text/plain", text: await read(0, size) };
  const half = MAX_LOG_BYTES / 2;
  const note = `\n[${size - MAX_LOG_BYTES} bytes left out; the whole log is ${path}]\n`;
  return {
    mimeType: "text/plain",
    text: await read(0, half) + note + await read(size - half, half),
  };
}

function asText(bytes: Uint8Array): string | null {
  try {
    return bytes.includes(0) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** The file itself where a client can use it; otherwise a description of it. */
export async function artifactContent({ name, path, sizeBytes }: InputFile): Promise<Content> {
  const type = mimeTypeOf(name);
  const blobType = BLOB_TYPE.exec(type ?? "")?.[0];
  const fits = sizeBytes <= (blobType ? MAX_BLOB_BYTES : MAX_INLINE_BYTES);
  const bytes = fits ? await Deno.readFile(path) : null;
  if (bytes && blobType) return { mimeType: blobType, bytes };
  const text = bytes && asText(bytes);
  if (text !== null) return { mimeType: type ?? "text/plain", text };
  const why = fits ? "Binary" : "Too large to send";
  return jsonContent({
    kind: fits ? "binary-artifact" : "artifact-metadata",
    name,
    size_bytes: sizeBytes,
    mime: type ?? "application/octet-stream",
    note: `${why}: presto_inspect_file reads it and presto_view draws it.`,
    host_path: path,
  });
}
