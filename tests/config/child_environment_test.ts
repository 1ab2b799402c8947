import assert from "node:assert/strict";
import { childEnvironment } from "../../lib/config/child_environment.ts";
import { test } from "../support/tiers.ts";

const PRIVATE = { PRESTO_HTTP_TOKEN: "t", API_KEY: "k", LD_LIBRARY_PATH: "/l", DYLD_X: "/d" };

test("children get what Windows programs need, in Windows' own spelling", () => {
  const needed = {
    Path: "C:\\Windows;C:\\Program Files\\Docker",
    PATHEXT: ".COM;.EXE",
    SystemRoot: "C:\\Windows",
    ProgramFiles: "C:\\Program Files",
    USERPROFILE: "C:\\Users\\Zoë",
    TEMP: "C:\\Users\\Zoë\\AppData\\Local\\Temp",
  };
  assert.deepEqual(childEnvironment("docker", { ...needed, ...PRIVATE }), needed);
});

test("only a local PRESTO gets PRESTO's variables", () => {
  const usual = { HOME: "/Users/zoe", PATH: "/usr/bin:/bin" };
  const engine = { DOCKER_CONTEXT: "desktop-linux", XDG_DATA_HOME: "/data" };
  const shell = { ...usual, ...engine, ...PRIVATE, TEMPO: "/opt/tempo" };
  assert.deepEqual(childEnvironment("docker", shell), { ...usual, ...engine });
  assert.deepEqual(childEnvironment("host", shell), { ...usual, TEMPO: "/opt/tempo" });
});
