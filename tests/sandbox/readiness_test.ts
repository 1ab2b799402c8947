// What is said of a local PRESTO that is old, broken, or needs its libraries named.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { validateEnvironment } from "../../lib/cli/doctor.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { onPath, testWith } from "../support/tiers.ts";

const NEEDS_LIBRARY = `#!/bin/sh
[ -f "$LD_LIBRARY_PATH/libpresto.so" ] && exit 1
echo "$0: error while loading shared libraries: libpresto.so" >&2
exit 127`;
const PROGRAMS = {
  realfft: NEEDS_LIBRARY,
  "DDplan.py": "#!/usr/bin/python3\nimport no_such_module",
  "get_TOAs.py": "#!/moved/bin/python",
  "single_pulse_search.py": "#!/usr/bin/python3\nraise SystemExit('usage')",
};

async function readiness(runtime, namesLibraries) {
  await using presto = await makeHome();
  await using libraries = await makeHome();
  await libraries.write("libpresto.so", "");
  for (const [name, text] of Object.entries(PROGRAMS)) {
    await Deno.chmod(presto.path("data", await presto.write(name, text)), 0o755);
  }
  const env = {
    PRESTO_RUNTIME: runtime,
    PATH: `${presto.path("data")}:/usr/bin:/bin`,
    LD_LIBRARY_PATH: namesLibraries ? libraries.path("data") : "/nonexistent",
  };
  await using server = await startServer({ env });
  const { checks } = await validateEnvironment(server.connection);
  return (tool) => {
    const { status, message } = checks.find(({ name }) => name === `tool_readiness.presto.${tool}`);
    return `${status} ${message}`;
  };
}

const NEEDS_PYTHON = { "the system's Python": existsSync("/usr/bin/python3") };

testWith(NEEDS_PYTHON, "a tool is ready only if its programs start", async () => {
  const of = await readiness("host", false);
  assert.match(of("realfft"), /^ERROR realfft does not start: .*libpresto.so/);
  assert.match(of("ddplan"), /^ERROR DDplan.py does not start: .*no_such_module/);
  assert.match(of("get_toas"), /^ERROR get_TOAs.py does not start: .*interpreter/);
  assert.equal(of("single_pulse_search"), "OK ready");
  assert.equal(of("rednoise"), "ERROR rednoise is missing");
  assert.equal(of("stacksearch"), "WARN stacksearch.py is not part of this PRESTO");
});

for (const [runtime, isHere] of [["host", true], ["bwrap", await onPath("bwrap")]]) {
  testWith(
    { ...NEEDS_PYTHON, bubblewrap: isHere },
    `${runtime} passes LD_LIBRARY_PATH`,
    async () => {
      assert.equal((await readiness(runtime, true))("realfft"), "OK ready");
    },
  );
}
