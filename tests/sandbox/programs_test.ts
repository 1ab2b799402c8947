// Finding the runtime where each system's installers put it.
import assert from "node:assert/strict";
import { delimiter, dirname } from "path";
import { parseSettings } from "../../lib/config/settings.ts";
import { dockerStartCommand } from "../../lib/sandbox/docker_auto_start.ts";
import { findProgram, locatePrograms, withEngineOnPath } from "../../lib/sandbox/programs.ts";
import { Sandbox } from "../../lib/sandbox/sandbox.ts";
import { NEEDS_POSIX } from "../harness/support.ts";
import { makeHome } from "../support/home.ts";
import { test, testWith } from "../support/tiers.ts";

async function install(home, name, mode, text = "") {
  const path = home.path("data", await home.write(name, text));
  await Deno.chmod(path, mode);
  return path;
}

test("on Windows, Docker is found with no execute bit, on Path or off it", async () => {
  await using home = await makeHome();
  const docker = await install(home, "Docker/Docker/resources/bin/docker.exe", 0o666);
  for (
    const environment of [
      { Path: `"${dirname(docker)}"` },
      { Path: "system32", ProgramFiles: home.path("data") },
      { PATH: "system32", PROGRAMFILES: home.path("data") },
    ]
  ) {
    const settings = parseSettings(home.dir, environment);
    assert.deepEqual(await locatePrograms(settings, "windows"), { docker });
    const [name] = Object.keys(environment);
    assert.ok(withEngineOnPath(settings, { docker })[name].endsWith(dirname(docker)));
  }
  assert.equal(await findProgram("docker.exe", [dirname(docker)], "windows"), docker);
  assert.equal(await findProgram("docker.exe", [dirname(docker)], "darwin"), null);
});

test("Docker Desktop is started from where it is installed, for all users or for one", () => {
  const own = "C:\\Users\\Zoë\\AppData\\Local\\Programs\\DockerDesktop";
  for (const folder of ["C:\\Program Files\\Docker\\Docker", own]) {
    assert.deepEqual(dockerStartCommand("windows", `${folder}\\resources\\bin\\docker.exe`), [
      `${folder}\\Docker Desktop.exe`,
    ]);
  }
});

test("on macOS, Podman's installer is found under a desktop client's PATH", async () => {
  const { stat } = Deno;
  Deno.stat = (path) =>
    Promise.resolve({ isFile: path === "/opt/podman/bin/podman", mode: 0o100755 });
  try {
    const environment = { PRESTO_RUNTIME: "podman", PATH: "/usr/bin:/bin:/usr/sbin:/sbin" };
    assert.deepEqual(await locatePrograms(parseSettings("/h", environment), "darwin"), {
      podman: "/opt/podman/bin/podman",
    });
  } finally {
    Deno.stat = stat;
  }
});

testWith(NEEDS_POSIX, "a docker off PATH finds the credential helper beside it", async () => {
  await using home = await makeHome();
  const docker = await install(home, "bin/docker", 0o755, "#!/bin/sh\ndocker-credential-desktop");
  await install(home, "bin/docker-credential-desktop", 0o755, "#!/bin/sh\necho helped >&2");
  const settings = parseSettings(home.dir, { PATH: ["/usr/bin", "/bin"].join(delimiter) });
  await assert.rejects(
    new Sandbox(settings, { docker }).checkEngine({ repair: false }),
    /does not answer: helped/,
  );
});
