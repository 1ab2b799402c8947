import { dirname } from "path";
import { formatInf } from "../../lib/formats/presto/inf.ts";
import { simulate } from "../../lib/signal/simulation/simulation.ts";
import { SERIES_INF } from "./series.ts";

/** Writes a run as the Python server does: its keys only, and no lock file. */
export async function writePythonRun(home, runId, changes = {}, artifacts = {}) {
  const manifest = {
    schema_version: 1,
    run_id: runId,
    tool: "prepdata",
    status: "SUCCESS",
    exit_code: 0,
    started_at: "2026-01-05T10:00:00.123456Z",
    finished_at: "2026-01-05T10:00:03.500000Z",
    duration_s: 3.376544,
    timeout_s: 1800,
    image: "alex88ridolfi/presto5:png",
    image_digest: null,
    docker_argv: ["docker", "run", "--rm"],
    presto_argv: ["prepdata", "-dm", "50.0", "-o", "/outputs/artifacts/prep", "/data/obs.fil"],
    inputs: { input_file: "C:\\pulsars\\data\\obs.fil", dm: "50.0" },
    container_inputs: { input_file: "/data/obs.fil" },
    cpus: 4.0,
    memory_mb: 8192,
    stdout_path: "stdout.log",
    stderr_path: "stderr.log",
    artifacts: Object.keys(artifacts).sort(),
    error: null,
    ...changes,
  };
  const files = {
    "manifest.json": JSON.stringify(manifest, null, 2),
    "stdout.log": "Done.\n",
    "stderr.log": "",
    ...Object.fromEntries(
      Object.entries(artifacts).map(([name, content]) => [`artifacts/${name}`, content]),
    ),
  };
  for (const [name, content] of Object.entries(files)) {
    const path = home.path("runs", runId, name);
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeFile(
      path,
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
  }
  return manifest;
}

/** A series with a 41.7 ms pulsar. Its .inf holds the container's path, as the Python server's do. */
export function pythonSeries() {
  const sampling = { sampleTimeS: 256e-6, numSamples: 2 ** 16 };
  const band = { numChannels: 1, topChannelMhz: 1400, channelWidthMhz: 1 };
  const signals = [{ periodS: 0.0417, dm: 0, snr: 30, widthS: 0.003 }];
  const samples = simulate({ ...sampling, ...band, seed: 5, signals })(sampling.numSamples).map((
    value,
  ) => 100 + value);
  const inf = formatInf({
    ...SERIES_INF,
    ...sampling,
    name: "/outputs/artifacts/prep",
    object: "field 7",
    epochMjd: "60000.25",
    isBarycentred: true,
    analyst: "root",
  });
  return { "prep.dat": new Uint8Array(samples.buffer), "prep.inf": inf };
}
