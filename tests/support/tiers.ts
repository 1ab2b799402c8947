import { existsSync } from "node:fs";
import { join, resolve } from "path";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { findProgram, searchPath } from "../../lib/sandbox/programs.ts";
import { recordingTools } from "./tool_record.ts";

export const PUBLIC_DATA_DIR = resolve(CHECKOUT_DIR, "../shared/data");

export function publicFile(name) {
  return join(PUBLIC_DATA_DIR, name);
}

export function onPath(program) {
  return findProgram(program, searchPath(Deno.env.toObject()));
}

async function findPresto() {
  const image = Deno.env.get("PRESTO_TEST_IMAGE");
  if (image) return { PRESTO_RUNTIME: "docker", PRESTO_IMAGE: image };
  if (!await onPath("accelsearch")) return null;
  return { PRESTO_RUNTIME: await onPath("bwrap") ? "bwrap" : "host" };
}

/** The settings that reach a real PRESTO; null if there is none. */
export const PRESTO_ENV = await findPresto();

/** Declares a test. `needs` maps what it needs to whether that is here; else it is skipped by name. */
export function testWith(needs, name, fn) {
  const missing = Object.keys(needs).filter((need) => !needs[need]);
  Deno.test({
    name: missing.length ? `${name} [needs ${missing.join(", ")}]` : name,
    ignore: missing.length > 0,
    // Child processes and their pipes outlive a test by a moment.
    sanitizeOps: false,
    sanitizeResources: false,
    fn: recordingTools(name, fn),
  });
}

export function stepWith(t, need, isHere, name, fn) {
  return t.step({ name: isHere ? name : `${name} [needs ${need}]`, ignore: !isHere, fn });
}

export const NEEDS_PRESTO = { "a real PRESTO": PRESTO_ENV };
export const NEEDS_PUBLIC_DATA = { "public data": existsSync(PUBLIC_DATA_DIR) };

export const test = (name, fn) => testWith({}, name, fn);
export const prestoTest = (name, fn) => testWith(NEEDS_PRESTO, name, fn);
export const publicDataTest = (name, fn) => testWith(NEEDS_PUBLIC_DATA, name, fn);
export const prestoPublicDataTest = (name, fn) =>
  testWith({ ...NEEDS_PRESTO, ...NEEDS_PUBLIC_DATA }, name, fn);
