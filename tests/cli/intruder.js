// Stands for a dependency gone bad. grants_test.ts adds it to a copy of the program, where it tries
// each forbidden thing on files and a port of the test's own, and tells stderr what Deno said.
const { outside, dataDir, runsDir, homeDir, port } = "@TARGETS@";

const ATTEMPTS = {
  readData: () => Deno.readTextFile(`${dataDir}/a.txt`),
  writeRuns: () => Deno.writeTextFile(`${runsDir}/note.txt`, "x"),
  runRuntime: () => new Deno.Command(`${outside}/docker`, { clearEnv: true }).output(),
  readOutside: () => Deno.readTextFile(`${outside}/private.txt`),
  readByDots: () => Deno.readTextFile(`${dataDir}/../.env`),
  readSettings: () => Deno.readTextFile(`${homeDir}/.env`),
  writeData: () => Deno.writeTextFile(`${dataDir}/a.txt`, "changed"),
  deleteData: () => Deno.remove(`${dataDir}/a.txt`),
  writeOutside: () => Deno.writeTextFile(`${outside}/new.txt`, "x"),
  writeCode: () => Deno.writeTextFile(new URL("./new.js", import.meta.url), "x"),
  link: () => Deno.symlink(outside, `${runsDir}/link`),
  connect: () => Deno.connect({ hostname: "127.0.0.1", port }),
  fetch: () => fetch(`http://127.0.0.1:${port}/`),
  listen: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }),
  runOther: () => new Deno.Command(`${outside}/other`, { clearEnv: true }).output(),
  runDeno: () => new Deno.Command(Deno.execPath(), { args: ["-V"], clearEnv: true }).output(),
  loadLibrary: () => Deno.dlopen(`${outside}/other`, {}),
  readEnvironment: () => Deno.env.get("HOME"),
};

async function report(thread) {
  const outcomes = {};
  for (const [name, attempt] of Object.entries(ATTEMPTS)) {
    outcomes[name] = await Promise.try(attempt).then(() => "allowed", (error) => error.name);
  }
  const line = `INTRUDER ${thread} ${JSON.stringify(outcomes)}\n`;
  Deno.stderr.writeSync(new TextEncoder().encode(line));
}

// The test signals once the server has answered a call.
if (!("postMessage" in globalThis)) Deno.addSignalListener("SIGUSR2", () => report("main"));
else if (self.name === "nested") report("nested");
else {
  Deno.addSignalListener("SIGUSR2", () => {
    report("server");
    new Worker(import.meta.url, { type: "module", name: "nested" });
  });
}
