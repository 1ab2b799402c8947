// What docs/architecture.md says of the imports.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { posix, resolve, sep } from "path";
import { CHECKOUT_DIR } from "../lib/config/installation.ts";
import { test } from "./support/tiers.ts";

/** From the top. A layer imports only itself and those below it. */
const LAYERS = [
  ["lib/build/"],
  ["main.ts", "lib/cli/"],
  ["lib/harness/"],
  ["lib/mcp/"],
  ["tools/", "resources/", "prompts/"],
  ["lib/report/"],
  ["lib/timing/"],
  ["lib/sources/"],
  ["lib/search/"],
  ["lib/candidates/"],
  ["lib/presto/"],
  ["lib/runs/"],
  ["lib/sandbox/"],
  ["lib/log/"],
  ["lib/config/"],
  ["lib/formats/"],
  ["lib/observation/"],
  ["lib/signal/"],
];

const read = (file) => readFileSync(resolve(CHECKOUT_DIR, file), "utf8");
const find = (...patterns) =>
  globSync(patterns, { cwd: CHECKOUT_DIR }).map((file) => file.replaceAll(sep, "/"));
const beside = (file, path) => posix.join(posix.dirname(file), path);

function importsOf(file) {
  const pattern = /^(?:import|export) (type )?[^;"]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm;
  return [...read(file).matchAll(pattern)].map(([, isType, eager, lazy]) => {
    const name = eager ?? lazy;
    const target = name.startsWith(".") ? beside(file, name) : name;
    return { target, isType: Boolean(isType), isLazy: Boolean(lazy) };
  });
}

const IMPORTS = new Map(
  find("main.ts", "{lib,tools,resources,prompts}/**/*.ts").map((file) => [file, importsOf(file)]),
);

function layerOf(file) {
  if (/^lib\/[^/]+$/.test(file)) return LAYERS.length;
  const layer = LAYERS.findIndex((folders) => folders.some((folder) => file.startsWith(folder)));
  assert.ok(layer >= 0, `${file} is in no layer`);
  return layer;
}

function importsWhere(holds) {
  return [...IMPORTS].flatMap(([file, imports]) =>
    imports.filter(({ target }) => holds(file, target)).map(({ target }) => `${file} > ${target}`)
  );
}

test("imports point down the layers, and only lib/mcp imports the SDK", () => {
  const pointsUp = (file, target) => IMPORTS.has(target) && layerOf(target) < layerOf(file);
  assert.deepEqual(importsWhere(pointsUp), []);
  const ofSdk = importsWhere((_, target) => target.startsWith("@modelcontextprotocol/"));
  assert.ok(ofSdk.length > 0);
  assert.deepEqual(ofSdk.filter((line) => !line.startsWith("lib/mcp/")), []);
});

test("the architecture page lists the layers in their order", () => {
  const rows = read("docs/architecture.md").split("\n").filter((line) => line.startsWith("| `"));
  assert.deepEqual(
    rows.map((row) => row.split("|")[1].match(/[\w./]+/g)),
    LAYERS.map((folders) => folders.map((folder) => folder.replace(/\/$/, ""))),
  );
});

test("no files import each other in a circle, not even for types", () => {
  const cycles = [];
  const done = new Set();
  function visit(file, route) {
    if (route.includes(file)) return cycles.push(route.slice(route.indexOf(file)).join(" > "));
    if (done.has(file) || !IMPORTS.has(file)) return;
    for (const { target } of IMPORTS.get(file)) visit(target, [...route, file]);
    done.add(file);
  }
  for (const file of IMPORTS.keys()) visit(file, []);
  assert.deepEqual(cycles, []);
});

function loadedWith(...entries) {
  const loaded = new Set(entries);
  for (const file of loaded) {
    for (const { target, isType, isLazy } of IMPORTS.get(file) ?? []) {
      if (!isType && !isLazy) loaded.add(target);
    }
  }
  return [...loaded];
}

test("the server starts without tools, and a call loads no plots, PDF, engine or harness", () => {
  const atStart = loadedWith("main.ts", "lib/cli/serve.ts", "lib/cli/serve_worker.ts");
  assert.ok(atStart.includes("lib/mcp/server.ts"));
  assert.deepEqual(
    atStart.filter((file) => /^(tools\/\w+\/|lib\/(search|report)\/)/.test(file)),
    [],
  );
  const atCall = loadedWith("lib/mcp/dispatch.ts");
  assert.ok(atCall.includes("tools/search/search.ts"));
  const heavy =
    /^(lib\/harness\/\w+\/|lib\/search\/engines\/(builtin|presto)\/|pdf-lib|@resvg|d3-|playwright)/;
  assert.deepEqual([...atStart, ...atCall].filter((file) => heavy.test(file)), []);
});
