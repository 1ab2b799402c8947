// Whatever the manual links to, names or tells the reader to type must exist.
import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { posix, resolve, sep } from "path";
import { referenceDocs } from "../../lib/build/reference_docs.ts";
import { fencedBlocks, splitCommands } from "../../lib/build/tutorial.ts";
import { COMMANDS } from "../../lib/cli/commands.ts";
import { parseSearchFlags } from "../../lib/cli/search_flags.ts";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { HARNESS_COMMANDS } from "../../lib/harness/commands.ts";
import { parseArguments } from "../../lib/mcp/arguments.ts";
import { TOOLS } from "../../tools/index.ts";
import { test } from "../support/tiers.ts";

const MOST_WORDS = 20_000;
const SOME_RUN_ID = "20260131T120000Z-ABC234";

const read = (file) => readFileSync(resolve(CHECKOUT_DIR, file), "utf8");
const find = (...patterns) =>
  globSync(patterns, { cwd: CHECKOUT_DIR }).map((file) => file.replaceAll(sep, "/"));

const PAGES = find("README.md", "docs/**/*.md");
const GENERATED = Object.keys(referenceDocs());
const WRITTEN = PAGES.filter((page) => !GENERATED.includes(page));
const TASKS = JSON.parse(read("deno.json")).tasks;

const proseOf = (page) => read(page).replace(/^```[^]*?^```/gm, "");
const spansOf = (page) => [...proseOf(page).matchAll(/`([^`\n]+)`/g)].map(([, span]) => span);

function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
  );
}

test("every relative link resolves, the README lists every page, and every picture is shown", () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => (
      { page, target: path ? posix.join(posix.dirname(page), path) : page, anchor }
    ))
  );
  const isBroken = ({ target, anchor }) =>
    !existsSync(resolve(CHECKOUT_DIR, target)) || (anchor && !anchorsOf(target).includes(anchor));
  assert.deepEqual(links.filter(isBroken), []);
  const listed = links.filter(({ page }) => page === "README.md").map(({ target }) => target);
  assert.deepEqual(PAGES.filter((page) => !["README.md", ...listed].includes(page)), []);
  const isShown = (picture) => links.some(({ target }) => target === picture);
  assert.deepEqual(find("docs/**/*.png").filter((picture) => !isShown(picture)), []);
});

const flagsOf = (args) => args.filter((arg) => arg.startsWith("--") && arg !== "--help");

function requireInUsage(usage, words) {
  const known = usage.split(/[^\w-]+/);
  assert.deepEqual(words.filter((word) => !known.includes(word)), []);
}

function checkCall([name, json]) {
  if (!name || name === "--help") return;
  const tool = TOOLS.find((one) => one.name === name);
  assert.ok(tool, "there is no such tool");
  if (json === "--help") return;
  const warnings = [];
  parseArguments(tool.input, JSON.parse(json.replace(/\w*RUN_ID/g, SOME_RUN_ID)), warnings);
  assert.deepEqual(warnings, []);
}

function checkCommand(words) {
  const [name, ...args] = words[0] === "--directory" ? words.slice(2) : words;
  if (!name || name === "--help" || name === "COMMAND") return;
  assert.ok(name in COMMANDS, "there is no such command");
  if (name === "search") return parseSearchFlags(args);
  if (name === "call") checkCall(args);
  if (name === "harness" && args.length > 0 && args[0] !== "help") {
    return requireInUsage(HARNESS_COMMANDS[args.slice(0, 2).join(" ")].usage, flagsOf(args));
  }
  const hasAction = ["runs", "verify", "client-config"].includes(name);
  requireInUsage(COMMANDS[name].usage, [...hasAction ? args.slice(0, 1) : [], ...flagsOf(args)]);
}

function checkTask([name, ...args]) {
  if (!name) return;
  assert.ok(name in TASKS, "there is no such task");
  if (name === "start") return checkCommand(args);
  if (name === "demo") return checkCommand([name, ...args]);
  if (flagsOf(args).length === 0) return;
  const script = read(/\S+\.ts/.exec(TASKS[name])[0]);
  requireInUsage(script, flagsOf(args).map((flag) => script.includes(flag) ? flag : flag.slice(2)));
}

test("every command, flag, task and tool call in the manual parses", () => {
  let count = 0;
  for (const page of WRITTEN) {
    const scripts = [...fencedBlocks(read(page), "sh"), ...spansOf(page)];
    for (const words of scripts.flatMap(splitCommands)) {
      const taskAt = words.findIndex((word, at) => word === "task" && words[at - 1] === "deno");
      try {
        if (/^(\.\/)?presto-mcp$/.test(words[0])) checkCommand(words.slice(1));
        else if (taskAt > 0) checkTask(words.slice(taskAt + 1));
        else continue;
      } catch (cause) {
        throw new Error(`${page}: ${words.join(" ")}`, { cause });
      }
      count++;
    }
  }
  assert.ok(count > 60, `only ${count} commands were found`);
});

test("every tool, parameter, field, setting, code and source file that the manual names exists", () => {
  const sources = find("main.ts", "{lib,tools,resources,prompts,tests}/**/*.{ts,js,py,sh}");
  const known = new Set([
    ...[...sources, ".env.example"].flatMap((file) => `${file} ${read(file)}`.match(/\w+/g)),
    ...TOOLS.map(({ name }) => `presto_${name}`),
    // Of other programs.
    ..."APPTAINER_BIND PRESTO_LOG_TO_FILE show_pfd psrfold_fil".split(" "),
  ]);
  const isMissing = (span) =>
    /^(lib|tools|tests)\/[\w/.]+$/.test(span) && span !== "tools/list"
      ? !existsSync(resolve(CHECKOUT_DIR, span))
      : /^[a-z_]+\.ts$/.test(span)
      ? !sources.some((file) => posix.basename(file) === span)
      : /^[a-z0-9]+(_[a-z0-9]+)+$/i.test(span) && !known.has(span);
  assert.deepEqual(
    WRITTEN.flatMap((page) => spansOf(page).filter(isMissing).map((span) => `${page}: ${span}`)),
    [],
  );
});

test(`the pages that are not generated stay under ${MOST_WORDS} words`, () => {
  const count = WRITTEN.flatMap((page) => read(page).match(/\S+/g)).length;
  assert.ok(count < MOST_WORDS, `they have ${count}`);
});
