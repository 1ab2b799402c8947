// A tiny image, made on the fly from this machine's busybox and Python. It holds no PRESTO.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "path";
import probeSource from "../../lib/sandbox/python/probe.py" with { type: "text" };
import runnerSource from "../../lib/sandbox/python/runner.py" with { type: "text" };
import { onPath } from "../support/tiers.ts";
import standIn from "./stand_in.py" with { type: "text" };

const PYTHON = "/usr/bin/python3";
const BUSYBOX = await onPath("busybox");

export const CAN_MAKE_IMAGE = Deno.build.os === "linux" && existsSync(PYTHON) && BUSYBOX !== null;

/** Name to script. See stand_in.py for what this realfft can be told to do. */
export const STAND_INS = { realfft: standIn };

/** The command's output. Throws if it fails. */
export async function command([program, ...args], options = {}) {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, ...options })
    .output();
  const text = (bytes) => new TextDecoder().decode(bytes).trim();
  if (!success) throw new Error(`${program} ${args.join(" ")}: ${text(stderr)}`);
  return text(stdout);
}

export const works = (argv, options) => command(argv, options).then(() => true, () => false);

/** Makes a folder once for all test files and later runs; `recipe` is all that it depends on. */
export async function sharedFolder(kind, recipe, fill) {
  const key = createHash("sha256").update(JSON.stringify([recipe, String(fill)])).digest("hex");
  const name = `presto-mcp-test-${kind}-${Deno.uid()}-${key.slice(0, 12)}`;
  const folder = join(await Deno.realPath(tmpdir()), name);
  using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (existsSync(folder)) {
    assert.equal(Deno.lstatSync(folder).uid, Deno.uid(), `${folder} is another user's`);
    return folder;
  }
  const draft = await Deno.makeTempDir({ prefix: `${name}-` });
  await Deno.chmod(draft, 0o755);
  await fill(draft);
  await Deno.rename(draft, folder);
  return folder;
}

/** The files of Python that the scripts' imports load. */
async function pythonFiles(scripts) {
  const imports = scripts.join("\n").matchAll(/^\s*import ([\w.]+)$/gm);
  const names = [...imports].map(([, name]) => name);
  const listing = `import sys, site, resource, encodings.latin_1, ${[...new Set(names)].join(", ")}
for module in list(sys.modules.values()):
    print(getattr(module, "__file__", ""), getattr(module, "__cached__", ""))
print(open("/proc/self/maps").read())`;
  const paths = (await command([PYTHON, "-I", "-S", "-c", listing])).match(/\/(usr|lib)\S+/g);
  const libraries = await command(["ldd", PYTHON, ...paths.filter((path) => path.endsWith(".so"))]);
  return [...paths, ...libraries.match(/\/[^\s:]+/g)].filter((path) => existsSync(path));
}

/** The image as a folder. `programs` maps names to shell or Python scripts for /usr/local/bin. */
export function imageFolder(programs = STAND_INS) {
  const scripts = [runnerSource, probeSource, ...Object.values(programs)];
  return sharedFolder(
    "image",
    [scripts, Object.keys(programs), String(pythonFiles)],
    async (root) => {
      for (const folder of ["bin", "dev", "etc", "proc", "sys", "tmp", "usr/local/bin"]) {
        await Deno.mkdir(join(root, folder), { recursive: true });
      }
      const busyboxLibraries = await command(["ldd", BUSYBOX]).catch(() => "");
      const files = [
        PYTHON,
        ...await pythonFiles(scripts),
        ...busyboxLibraries.match(/\/\S+/g) ?? [],
      ];
      await command(["cp", "--parents", "-L", "--preserve=timestamps", ...new Set(files), root]);
      await Deno.mkdir(
        join(root, dirname(files.find((f) => f.endsWith("/os.py"))), "lib-dynload"),
        {
          recursive: true,
        },
      );
      await Deno.copyFile(BUSYBOX, join(root, "bin/busybox"));
      for (const name of (await command([BUSYBOX, "--list"])).split("\n")) {
        if (name !== "busybox") await Deno.symlink("busybox", join(root, "bin", name));
      }
      await Deno.writeTextFile(join(root, "etc/passwd"), "root:x:0:0:root:/root:/bin/sh\n");
      await Deno.writeTextFile(join(root, "etc/group"), "root:x:0:\n");
      for (const [name, script] of Object.entries(programs)) {
        await Deno.writeTextFile(join(root, "usr/local/bin", name), script, { mode: 0o755 });
      }
    },
  );
}

export async function imageArchive(programs = STAND_INS) {
  const root = await imageFolder(programs);
  const pack = (folder) =>
    command(["tar", "-cf", join(folder, "image.tar"), "--owner=0", "--group=0", "-C", root, "."]);
  return join(await sharedFolder("archive", root, pack), "image.tar");
}

/** Loads the image into Docker or Podman, which `engine` starts, and gives its name. */
export async function importImage(engine, programs = STAND_INS, options = {}) {
  const archive = await imageArchive(programs);
  const name = `localhost/presto-mcp-test:${dirname(archive).slice(-12)}`;
  // A second import would take the name from an image that another test file is using.
  using lock = await Deno.open(`${archive}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (!await works([...engine, "image", "inspect", name], options)) {
    const path = "ENV PATH=/usr/local/bin:/usr/bin:/bin";
    await command([...engine, "import", "--change", path, archive, name], options);
  }
  return name;
}

/** For `testWith`. */
export const NEEDS_DOCKER = {
  "a Docker engine": CAN_MAKE_IMAGE && await works(["docker", "version"]),
};

/** The settings for a server that runs the test image in Docker. */
export async function dockerTestEnv(programs = STAND_INS) {
  return { PRESTO_RUNTIME: "docker", PRESTO_IMAGE: await importImage(["docker"], programs) };
}
