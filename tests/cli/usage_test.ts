import assert from "node:assert/strict";
import { join } from "path";
import { commandHelp } from "../../lib/cli/command_line.ts";
import { COMMANDS } from "../../lib/cli/commands.ts";
import { parseSearchFlags } from "../../lib/cli/search_flags.ts";
import { parseFlags } from "../../lib/cli/terminal.ts";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { commandIn, outcomeOf, runCommand } from "../support/command_line.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("flags take either spelling and negative numbers, and a typing error names the nearest", () => {
  const options = { "dm-low": { type: "string" }, json: { type: "boolean" } };
  const { values, positionals } = parseFlags(["--dm_low", "-5", "a_b", "--", "--c_d"], options);
  assert.deepEqual([{ ...values }, positionals], [{ "dm-low": "-5" }, ["a_b", "--c_d"]]);
  for (const typed of ["--dm-lwo", "-dm-low", "--dmlow=3"]) {
    assert.throws(() => parseFlags([typed], options), /BAD_USAGE.*nearest is --dm-low/);
  }
  assert.throws(() => parseSearchFlags(["a.fil", "--dm-low", "-5"]), /dm_low is "-5": expected/);
});

test("help lists the search's flags, the tools, and a tool's parameters", async () => {
  assert.match(await commandHelp("search", ["--help"]), /--max-folds +Default 20; an integer/);
  assert.match(await commandHelp("call", ["--help"]), /^ {2}rednoise +Whiten a spectrum\.$/m);
  assert.match(await commandHelp("call", ["presto_readfile", "--help"]), /input_file +required/);
  for (const name of Object.keys(COMMANDS)) {
    assert.ok((await commandHelp(name, ["--help"])).startsWith(`Usage: presto-mcp ${name}`));
  }
});

test("help is given wherever it is asked for, and a wrong command names the nearest", async () => {
  await using home = await makeHome();
  assert.match((await runCommand(home, "runs", "prune", "--yes", "-h")).stdout, /^Usage: .* runs/);
  assert.match((await runCommand(home, "help", "harness")).stdout, /lab run CASE/);
  const mistyped = await runCommand(home, "serach", "a.fil");
  assert.equal(mistyped.code, 2);
  assert.match(mistyped.stderr, /nearest is "search"/);
});

test("an operand too many is refused, so that prune never takes one run for all", async () => {
  await using home = await makeHome();
  const prune = ["runs", "prune", "20260105T100000Z-AAAAAA", "--older-than", "0", "--yes"];
  for (const args of [prune, ["demo", "obs.fil"], ["runs", "show", "a", "b"]]) {
    const { code, stderr } = await runCommand(home, ...args);
    assert.equal(code, 2);
    assert.match(stderr, /was not expected/);
  }
});

test("under deno task, paths start where they were typed; a mistake in .env is shown", async () => {
  await using home = await makeHome();
  await Deno.writeTextFile(home.path(".env"), "PRESTO_IMGAE=a");
  const asTask = { cwd: CHECKOUT_DIR, env: { INIT_CWD: home.dir } };
  const { stderr, json } = await outcomeOf(commandIn(".", ["runs", "--json"], asTask));
  assert.equal(json().count, 0);
  assert.match(stderr, /^Warning: Line 1 of \.env is ignored/);
});

test("a build task answers a mistake with a message", async () => {
  const args = ["run", "--allow-all", join(CHECKOUT_DIR, "lib/build/pack.ts"), "--outptu", "x"];
  const { code, stderr } = await outcomeOf(new Deno.Command(Deno.execPath(), { args }));
  assert.equal(code, 2);
  assert.match(stderr, /^BAD_USAGE: .*nearest is --output\. See --help\.$/m);
});
