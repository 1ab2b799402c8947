// Each runtime at hand, set up with the test image. `open()` gives { env, user, engine?, close? }.
import { join } from "path";
import { onPath } from "../support/tiers.ts";
import {
  CAN_MAKE_IMAGE,
  command,
  dockerTestEnv,
  imageFolder,
  importImage,
  NEEDS_DOCKER,
  STAND_INS,
  works,
} from "./image.ts";
import { CAN_BE_ORDINARY, CURRENT_USER, IS_ROOT, ordinaryUser } from "./ordinary_user.ts";

const has = async (program) => CAN_MAKE_IMAGE && await onPath(program) !== null;
const HAS_USER_NAMESPACES = await works(["unshare", "--user", "true"]);
const HAS_PODMAN = await has("podman");

export async function localPrestoEnv(runtime) {
  const standIns = join(await imageFolder(), "usr/local/bin");
  return { PRESTO_RUNTIME: runtime, PATH: `${standIns}:/usr/bin:/bin` };
}

/** Root's tests join the group of the engine's socket, as a user of Docker does. */
export async function dockerUser(uid) {
  if (!IS_ROOT) return CURRENT_USER;
  const socket = (Deno.env.get("DOCKER_HOST") ?? "/var/run/docker.sock").replace("unix://", "");
  return await ordinaryUser({ uid, groups: [(await Deno.stat(socket)).gid, PROJECT_GID] });
}

export const PROJECT_GID = 4242;

/** A Podman with storage of its own. Nested in a container, it needs runc and modest ulimits. */
async function openPodman(user) {
  const dir = await Deno.makeTempDir({ prefix: "podman-" });
  await Deno.writeTextFile(
    join(dir, "containers.conf"),
    `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
${await onPath("runc") ? 'runtime = "runc"' : ""}
events_logger = "none"
tmp_dir = "${dir}/tmp"
`,
  );
  await Deno.writeTextFile(
    join(dir, "storage.conf"),
    `[storage]\ndriver = "vfs"\ngraphroot = "${dir}/graph"\nrunroot = "${dir}/run"\n`,
  );
  await user.own(dir);
  const env = {
    HOME: dir,
    ...IS_ROOT ? { XDG_RUNTIME_DIR: dir } : {},
    CONTAINERS_CONF: join(dir, "containers.conf"),
    CONTAINERS_STORAGE_CONF: join(dir, "storage.conf"),
  };
  const engine = [...user.prefix, "podman"];
  const image = await importImage(engine, STAND_INS, { env });
  async function close() {
    await command([...engine, "rmi", "--force", image], { env });
    // Ends the process that holds a rootless user's namespace.
    if (IS_ROOT) await command([...engine, "system", "migrate"], { env });
    await works(["rm", "-rf", dir]);
  }
  return { user, engine, close, env: { ...env, PRESTO_RUNTIME: "podman", PRESTO_IMAGE: image } };
}

export const RUNTIMES = {
  docker: {
    needs: { ...NEEDS_DOCKER, "an ordinary user": CAN_BE_ORDINARY },
    open: async () => ({
      env: await dockerTestEnv(),
      user: await dockerUser(),
      engine: ["docker"],
    }),
  },
  podman: {
    needs: { "Podman as root": HAS_PODMAN && IS_ROOT },
    open: () => openPodman(CURRENT_USER),
  },
  "rootless podman": {
    needs: { "rootless Podman": HAS_PODMAN && CAN_BE_ORDINARY && HAS_USER_NAMESPACES },
    open: async () => await openPodman(await ordinaryUser()),
  },
  apptainer: {
    needs: { Apptainer: await has("apptainer") && CAN_BE_ORDINARY && HAS_USER_NAMESPACES },
    open: async () => ({
      env: { PRESTO_RUNTIME: "apptainer", PRESTO_IMAGE: await imageFolder() },
      user: await ordinaryUser(),
    }),
  },
  bwrap: {
    needs: {
      bubblewrap: CAN_MAKE_IMAGE &&
        await works(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]),
    },
    open: async () => ({ env: await localPrestoEnv("bwrap"), user: CURRENT_USER }),
  },
  host: {
    needs: { "Python and busybox": CAN_MAKE_IMAGE },
    open: async () => ({ env: await localPrestoEnv("host"), user: CURRENT_USER }),
  },
};
