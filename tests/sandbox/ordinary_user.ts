// Root passes where users fail, and Apptainer and rootless Podman are for users. So tests that run
// as root start the server under another uid, from a copy that this uid can read.
import { existsSync } from "node:fs";
import { join } from "path";
import { CHECKOUT_DIR, selfCommand } from "../../lib/config/installation.ts";
import { onPath } from "../support/tiers.ts";
import { command, sharedFolder } from "./image.ts";

const NOBODY = 65534;
const SOURCES = ["deno.json", "deno.lock", "main.ts", "lib", "tools", "resources", "prompts"];
const SETPRIV = await onPath("setpriv");

export const IS_ROOT = Deno.uid() === 0;
export const CAN_BE_ORDINARY = !IS_ROOT || SETPRIV !== null;

export const CURRENT_USER = { uid: Deno.uid(), prefix: [], env: {}, own: async () => {} };

async function readableCopy(uid) {
  const sources = SOURCES.filter((name) => existsSync(join(CHECKOUT_DIR, name)));
  const inCheckout = { cwd: CHECKOUT_DIR };
  const stamps = await command(["find", ...sources, "-printf", "%p %T@\n"], inCheckout);
  return await sharedFolder("server", [uid, stamps], async (folder) => {
    const { npmCache } = JSON.parse(await command([Deno.execPath(), "info", "--json"]));
    await command(["cp", "-r", ...sources, folder], inCheckout);
    await Deno.mkdir(join(folder, "cache"));
    await Deno.chown(join(folder, "cache"), uid, uid);
    for (const [from, to] of [[Deno.execPath(), "deno"], [npmCache, "cache/npm"]]) {
      const copy = (flag) => command(["cp", flag, "-T", from, join(folder, to)]);
      await copy("-al").catch(() => copy("-a"));
    }
  });
}

/** `prefix` runs a program as the user, `command` starts their server, `own` gives them a folder. */
export async function ordinaryUser({ uid = NOBODY, groups = [] } = {}) {
  if (!IS_ROOT) return CURRENT_USER;
  const copy = await readableCopy(uid);
  const membership = groups.length ? `--groups=${groups.join()}` : "--clear-groups";
  const prefix = [
    SETPRIV,
    `--reuid=${uid}`,
    `--regid=${uid}`,
    membership,
    "/usr/bin/env",
    "-C",
    "/",
  ];
  const args = selfCommand().slice(1).map((word) => word.replace(CHECKOUT_DIR, `${copy}/`));
  return {
    uid,
    prefix,
    command: [...prefix, join(copy, "deno"), ...args],
    env: { DENO_DIR: join(copy, "cache"), HOME: join(copy, "cache") },
    own: (folder) => command(["chown", "-R", `${uid}:${uid}`, folder]),
  };
}
