import { unzipSync } from "fflate";
import assert from "node:assert/strict";
import { join } from "path";
import { parse as parseToml } from "smol-toml";
import { writeMcpb } from "../../lib/build/mcpb.ts";
import { CLIENTS, variablesToCarry } from "../../lib/config/clients.ts";
import { parseEnvFile, renderEnvExample } from "../../lib/config/env_file.ts";
import { parseSettings } from "../../lib/config/settings.ts";
import { VARIABLE_NAMES } from "../../lib/config/variables.ts";
import { NEEDS_POSIX } from "../harness/support.ts";
import { runCommand } from "../support/command_line.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { test, testWith } from "../support/tiers.ts";

const WINDOWS_LAUNCH = {
  command: "C:\\Program Files\\presto\\presto-mcp.exe",
  args: ["--directory", '\\\\nas\\new data\\Zoë\'s "best"'],
  env: { DOCKER_HOST: "npipe:////./pipe/docker_engine" },
};

async function runIn(dir, ...args) {
  const { code, stdout, stderr } = await runCommand({ dir }, ...args);
  assert.equal(code, 0, stderr);
  return stdout;
}

test("the example .env names every setting, and uncommented it changes nothing", () => {
  assert.deepEqual(parseEnvFile(renderEnvExample()), {});
  const uncommented = parseEnvFile(renderEnvExample().replace(/^#(?=PRESTO_)/gm, ""));
  assert.deepEqual(Object.keys(uncommented).sort(), VARIABLE_NAMES.toSorted());
  assert.deepEqual(parseSettings("/home", uncommented), parseSettings("/home", {}));
});

test("init makes a home, and never touches a .env that is there", async () => {
  await using scratch = await makeHome();
  const [homeDir, envFile] = [scratch.path("new", "home"), scratch.path("new", "home", ".env")];
  assert.match(await runIn(homeDir, "init"), /^Wrote /);
  const names = [...Deno.readDirSync(homeDir)].map(({ name }) => name).sort();
  assert.deepEqual(names, [".env", "data", "logs", "outputs", "runs"]);
  assert.equal(
    await Deno.readTextFile(envFile),
    renderEnvExample().replace("#PRESTO_TOOL_PROFILE=all", "PRESTO_TOOL_PROFILE=survey"),
  );
  assert.equal((await Deno.stat(envFile)).mode & 0o077, 0);
  await Deno.writeTextFile(envFile, "PRESTO_IMAGE=mine\n");
  assert.equal(JSON.parse(await runIn(homeDir, "init", "--json")).created, false);
  assert.equal(await Deno.readTextFile(envFile), "PRESTO_IMAGE=mine\n");
});

test("what client-config prints starts the server", async () => {
  await using home = await makeHome();
  const { presto } = parseToml(await runIn(home.dir, "client-config", "codex")).mcp_servers;
  assert.deepEqual(presto.args.slice(-2), ["--directory", home.dir]);
  await using server = await startServer({
    home,
    command: [presto.command, ...presto.args.slice(0, -2)],
  });
  assert.equal(server.client.getServerVersion().name, "presto-mcp");
  assert.equal(presto.env.PRESTO_TOOL_PROFILE, "survey");
  await Deno.writeTextFile(home.path(".env"), "PRESTO_TOOL_PROFILE=all\n");
  assert.doesNotMatch(await runIn(home.dir, "client-config", "cursor"), /TOOL_PROFILE/);
  await assert.rejects(runIn(home.dir, "client-config", "emacs"), /BAD_USAGE.*claude-desktop/);
});

test("Windows paths survive in each client's syntax", () => {
  const { codex, vscode, ...others } = CLIENTS;
  const fromToml = JSON.parse(JSON.stringify(parseToml(codex.render(WINDOWS_LAUNCH))));
  assert.deepEqual(fromToml, { mcp_servers: { presto: WINDOWS_LAUNCH } });
  assert.deepEqual(vscode.configuration(WINDOWS_LAUNCH), {
    servers: { presto: { type: "stdio", ...WINDOWS_LAUNCH } },
  });
  for (const client of Object.values(others)) {
    assert.deepEqual(client.configuration(WINDOWS_LAUNCH).mcpServers.presto, WINDOWS_LAUNCH);
  }
});

test("clients' files are named for Windows and macOS", () => {
  assert.deepEqual(["windows", "darwin"].map((os) => CLIENTS["claude-desktop"].file(os, {})), [
    "%APPDATA%\\Claude\\claude_desktop_config.json",
    "~/Library/Application Support/Claude/claude_desktop_config.json",
  ]);
  assert.equal(CLIENTS.codex.file("windows"), "%USERPROFILE%\\.codex\\config.toml");
});

test("Claude Desktop's MSIX build has its own file", async () => {
  await using local = await makeHome();
  const own = local.path("Packages", "Claude_pzs8sxrjxfjjc");
  await Deno.mkdir(own, { recursive: true });
  assert.equal(
    CLIENTS["claude-desktop"].file("windows", { LOCALAPPDATA: local.dir }),
    join(own, "LocalCache", "Roaming", "Claude", "claude_desktop_config.json"),
  );
});

test("a client's configuration says where the runtime is, and holds no secret", () => {
  const shell = { DOCKER_HOST: "h", DOCKER_AUTH_CONFIG: "s", PATH: "/p", PRESTO_HTTP_TOKEN: "s" };
  assert.deepEqual(variablesToCarry("docker", shell), { DOCKER_HOST: "h" });
  assert.deepEqual(variablesToCarry("bwrap", { ...shell, TEMPO: "/t", LD_LIBRARY_PATH: "/l" }), {
    PATH: "/p",
    TEMPO: "/t",
    LD_LIBRARY_PATH: "/l",
  });
  assert.deepEqual(variablesToCarry("podman", { Path: "C:\\p" }), { Path: "C:\\p" });
});

test("an MCP Bundle holds the executable that its manifest starts", async () => {
  await using scratch = await makeHome();
  for (const [os, name, platform] of [["windows", "w.exe", "win32"], ["darwin", "m", "darwin"]]) {
    await Deno.writeTextFile(scratch.path(name), os);
    const files = unzipSync(await Deno.readFile(await writeMcpb(scratch.path(name), os)));
    const { server, compatibility } = JSON.parse(new TextDecoder().decode(files["manifest.json"]));
    const { command, args } = server.mcp_config;
    const started = server.entry_point;
    assert.ok([command, ...args].includes(`\${__dirname}/${started}`));
    assert.equal(new TextDecoder().decode(files[started]), os);
    assert.equal(started.endsWith(".exe"), os === "windows");
    assert.deepEqual(compatibility.platforms, [platform]);
  }
});

testWith(NEEDS_POSIX, "an MCP Bundle starts when unpacked with mode 0600", async () => {
  await using scratch = await makeHome();
  await Deno.writeTextFile(scratch.path("m"), '#!/bin/sh\nprintf "%s|" "$@"');
  const files = unzipSync(await Deno.readFile(await writeMcpb(scratch.path("m"), "darwin")));
  const { server } = JSON.parse(new TextDecoder().decode(files["manifest.json"]));
  const folder = scratch.path("Claude Extensions");
  await Deno.mkdir(join(folder, "server"), { recursive: true });
  await Deno.writeFile(join(folder, server.entry_point), files[server.entry_point], {
    mode: 0o600,
  });
  const args = server.mcp_config.args.map((arg) =>
    arg.replace("${__dirname}", folder).replace("${user_config.home}", "/My $data")
  );
  const { stdout } = await new Deno.Command(server.mcp_config.command, { args }).output();
  assert.equal(new TextDecoder().decode(stdout), "--directory|/My $data|");
});

test("doctor gives the fix for a missing runtime, and does not call the set-up ready", async () => {
  await using home = await makeHome();
  const { code, stdout } = await runCommand(home, "doctor");
  assert.equal(code, 1);
  assert.match(stdout, /ERROR .*DOCKER_CLI_MISSING.*\n +Fix: [^]*PRESTO cannot run yet/);
});
