import { createHash } from "node:crypto";
import { quote } from "../errors.ts";
import { NAME_PATTERN } from "./config/schema.ts";
import { blocked } from "./status.ts";

/** `YYYYMMDD-HHMMSS-<10 hex>` in local time. */
export function newId(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${stamp}-${crypto.getRandomValues(new Uint8Array(5)).toHex()}`;
}

/** Ids become file names. */
export function requireId(id: string): string {
  if (NAME_PATTERN.test(id)) return id;
  throw blocked(`${quote(id)} is not an id`, "Copy one from the list.");
}

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

export function timestamp(): string {
  return new Date().toISOString();
}
