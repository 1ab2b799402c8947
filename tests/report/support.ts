import { join } from "path";
import { newPfd, writePfd } from "../../lib/formats/folds/pfd.ts";
import { newRunId } from "../../lib/runs/run_id.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { Random } from "../../lib/signal/statistics/random.ts";

export const HOSTILE =
  `=1+1</script><img src=x onerror="document.title='broken'">|*a* [b](c) 脉冲星`;

let runCount = 0;

/** A run with only the manifest keys that the Python server wrote, unless `manifest` adds others. */
export async function writeRun(home, tool, files = {}, manifest = {}) {
  const run_id = newRunId(new Date(Date.UTC(2026, 0, 1, 0, 0, runCount++)));
  await Deno.mkdir(home.path("runs", run_id, "artifacts"), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    await Deno.writeFile(home.path("runs", run_id, "artifacts", name), bytes);
  }
  const stored = {
    ...{ run_id, tool, status: "SUCCESS", started_at: "2026-01-01T00:00:00Z", duration_s: 2 },
    ...{ timeout_s: 1800, image: "presto:test", cpus: 1, memory_mb: 512 },
    ...{ docker_argv: ["docker"], presto_argv: [tool, "two words"], ...manifest },
  };
  await Deno.writeTextFile(home.path("runs", run_id, "manifest.json"), JSON.stringify(stored));
  return run_id;
}

export function pulsar(number, changes = {}) {
  const period_sec = changes.period_sec ?? 0.0371234 * number;
  return {
    candidate_id: `per-${String(number).padStart(4, "0")}`,
    ...{ candidate_type: "periodic", rank: number, dm: 50, snr_or_sigma: 20, period_sec },
    ...{ frequency_hz: 1 / period_sec, acceleration_m_s2: 0, time_sec: null, width_sec: 0.002 },
    ...{ verdict: "strong", reasons: ["dispersed"], known_source: null, label: null, ...changes },
  };
}

export function burst(number, changes = {}) {
  return pulsar(number, {
    candidate_id: `sp-${String(number).padStart(4, "0")}`,
    ...{ candidate_type: "single_pulse", period_sec: null, frequency_hz: null, time_sec: 1 },
    ...changes,
  });
}

/** A minute at Parkes, where a beam is 13.8 arcminutes wide. */
export function observationAt(position, changes = {}) {
  return {
    ...{ files: [], format: "SIGPROC filterbank", sourceName: "field", telescope: "Parkes" },
    ...{ beam: null, position, start: { day: 60_000, fraction: 0.25 }, frame: "topocentric" },
    ...{ numChannels: 256, topChannelMhz: 1527.5, channelWidthMhz: 1, bitsPerSample: 8 },
    ...{ sampleTimeS: 1e-4, numSamples: 600_000, dedispersedDm: null, summedChannels: 1 },
    ...changes,
  };
}

export function beamAt(position, candidates, changes = {}) {
  const runId = newRunId(new Date(Date.UTC(2026, 0, 1, 0, 0, runCount++)));
  const observation = observationAt(position, changes);
  return {
    runId,
    observation,
    finishedAt: "",
    frame: "topocentric",
    spanS: 60,
    isSynthetic: false,
    candidates,
  };
}

/** Noise with an undispersed pulse, of the size of a search's folds. */
function foldOf({ frequency_hz: frequencyHz, rank, evidence_file }) {
  const [numParts, numSubbands, numBins] = [32, 32, 128];
  const noise = new Float32Array(numParts * numSubbands * numBins);
  const random = new Random(rank);
  const cells = (value) => new Float64Array(numParts * numSubbands).fill(value);
  const cube = {
    ...{ numParts, numSubbands, numBins, frequencyHz, frequencyDerivativeHzS: 0 },
    sums: Float64Array.from(
      noise,
      (_, at) => 3200 + 5.7 * random.gaussian() + (at % numBins < 6 ? 2 : 0),
    ),
    ...{ counts: cells(4096), means: cells(100), variances: cells(1), sampleTimeS: 256e-6 },
    subbandMhz: Float64Array.from({ length: numSubbands }, (_, at) => 1284 + 8 * at),
  };
  const best = { dm: 0, frequencyHz, frequencyDerivativeHzS: 0 };
  return newPfd({
    cube,
    best,
    header: DEFAULT_SIMULATION,
    fileName: evidence_file,
    dataFile: "a.fil",
  });
}

/** A finished search. A candidate whose `evidence_file` is a .pfd gets one. */
export async function writeSearch(home, inputFile, candidates, manifest = {}, changes = {}) {
  const coverage = {
    ...{ dm_low: 0, dm_high: 1000, num_dms: 287, seconds_searched: 33.5, pct_masked: 1.5 },
    ...{ frame: "topocentric", not_searched: [{ what: "tight binaries", why: "zmax was 0" }] },
  };
  const file = {
    format_version: 1,
    engine: "presto",
    input_files: [inputFile],
    candidates,
    ...changes,
    coverage: { ...coverage, ...changes.coverage },
  };
  const runId = await writeRun(
    home,
    "search",
    { "candidates.json": JSON.stringify(file) },
    manifest,
  );
  for (
    const candidate of candidates.filter(({ evidence_file }) => evidence_file?.endsWith(".pfd"))
  ) {
    await writePfd(
      home.path("runs", runId, "artifacts", candidate.evidence_file),
      foldOf(candidate),
    );
  }
  return runId;
}

export function parseCsv(text) {
  const lines = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\n]*))(,|\n)/gy)) {
    lines.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") lines.push([]);
  }
  const [columns, ...rows] = lines.slice(0, -1);
  return rows.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at]])));
}

/** What a reporting tool published. */
export async function readBundle({ output_dir, summary_json, candidates_csv }) {
  const text = (name) => Deno.readTextFile(join(output_dir, name));
  return {
    text,
    summary: summary_json && JSON.parse(await text(summary_json)),
    rows: candidates_csv && parseCsv(await text(candidates_csv)),
    manifest: JSON.parse(await text("manifest.json")),
  };
}
