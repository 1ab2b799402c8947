import { PRESTO_ENV } from "../support/tiers.ts";

export const NEEDS_IMAGE = { PRESTO_TEST_IMAGE: PRESTO_ENV?.PRESTO_IMAGE };

/** Runs commands as a user would by hand: `docker run` with the folder mounted, and no limits. */
export async function bareDocker(folder) {
  await Deno.mkdir(folder, { recursive: true });
  const user = `${Deno.uid()}:${Deno.gid()}`;
  // PRESTO crashes under a uid that it cannot look up.
  await Deno.writeTextFile(`${folder}/passwd`, `me:x:${user}::/tmp:/bin/sh\n`);
  const start = [
    ...["run", "--rm", "--network", "none", "--user", user, "-w", "/bench"],
    ...["-v", `${folder}:/bench`, "-v", `${folder}/passwd:/etc/passwd:ro`],
    ...["-e", "OMP_NUM_THREADS=1", "-e", "OPENBLAS_NUM_THREADS=1", "--entrypoint"],
  ];
  return async ([program, ...args]) => {
    const command = { args: [...start, program, PRESTO_ENV.PRESTO_IMAGE, ...args], stdout: "null" };
    const { success, stderr } = await new Deno.Command("docker", command).output();
    if (!success) throw new Error(`${program} failed: ${new TextDecoder().decode(stderr)}`);
  };
}

/** As `bareDocker`, but with the PRESTO on PATH where no image is given. */
export async function barePresto(folder) {
  if (NEEDS_IMAGE.PRESTO_TEST_IMAGE) return await bareDocker(folder);
  await Deno.mkdir(folder, { recursive: true });
  const env = { OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  return async ([program, ...args]) => {
    const command = { args, env, cwd: folder, stdout: "null" };
    const { success, stderr } = await new Deno.Command(program, command).output();
    if (!success) throw new Error(`${program} failed: ${new TextDecoder().decode(stderr)}`);
  };
}
