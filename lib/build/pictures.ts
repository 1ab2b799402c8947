// Draws the manual's pictures from the tutorial's data, with the product's own plots.
import { join } from "path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { z } from "zod";
import { readCandidatesFile } from "../candidates/candidate.ts";
import { parseFlags, print } from "../cli/terminal.ts";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { firstOnPath } from "../harness/process/launch.ts";
import { DEMO_PULSAR } from "../search/simulation/demo_night.ts";
import { runTask, temporaryFolder } from "./task.ts";
import { Tutorial } from "./tutorial.ts";

const PICTURES_DIR = join(CHECKOUT_DIR, "docs", "pictures");
const envelopeSchema = z.object({ run_id: z.string(), result: z.record(z.string(), z.unknown()) });

type Arguments = Record<string, unknown>;

/** Gives the run's id, and the path of the product that its result names in `field`. */
async function call(
  tutorial: Tutorial,
  tool: string,
  args: Arguments,
  field = "",
): Promise<{ run_id: string; file: string }> {
  const output = await tutorial.run("call", tool, JSON.stringify(args));
  const { run_id, result } = envelopeSchema.parse(JSON.parse(output));
  return { run_id, file: `${run_id}/artifacts/${result[field]}` };
}

async function makeSpectrum(tutorial: Tutorial): Promise<Arguments> {
  const mask_file = `${tutorial.ids.RUN_ID}/artifacts/search_rfifind.mask`;
  const beam = { input_file: "demo/night/beam1.fil", mask_file, dm: DEMO_PULSAR.dm };
  const series = await call(tutorial, "prepdata", beam, "dat_file");
  const spectrum = await call(tutorial, "realfft", { input_file: series.file }, "fft_file");
  return {
    file: (await call(tutorial, "rednoise", { input_file: spectrum.file }, "fft_file")).file,
  };
}

/** The night has nothing that needs fast folding. */
async function findSlowPulsar(tutorial: Tutorial): Promise<Arguments> {
  const pulsar = { period_s: 0.7143, width_s: 0.005, dm: 40, snr: 13 };
  const { file } = await call(tutorial, "inject_signal", pulsar, "fil_file");
  const search = { input_file: file, engine: "builtin", dm_high: 100, zmax: 0 };
  return { run_id: (await call(tutorial, "search", search)).run_id, candidate_id: "per-0001" };
}

/** What `view` is asked for, by the picture's name. `night` is the output of the night's search. */
async function chooseViews(tutorial: Tutorial, night: string): Promise<Record<string, Arguments>> {
  const { RUN_ID, ORBIT_RUN_ID, TIMING_RUN_ID } = tutorial.ids;
  const [, run_id] = /beam4\.fil \(run ([\w-]+)/.exec(night)!;
  const { candidates } = await readCandidatesFile(
    join(tutorial.homeDir, "runs", run_id, "artifacts", "candidates.json"),
  );
  const [burst] = candidates;
  const radar = candidates.find((one) => one.verdict === "interference" && one.evidence_file)!;
  return {
    pulsar: { run_id: RUN_ID, candidate_id: "per-0001" },
    burst: { run_id, candidate_id: burst.candidate_id },
    interference: { run_id, candidate_id: radar.candidate_id },
    mask: { file: `${run_id}/artifacts/search_rfifind.mask` },
    sweep: { file: "demo/night/beam4.fil", start_s: burst.time_sec! - 0.05, duration_s: 0.15 },
    spectrum: await makeSpectrum(tutorial),
    "slow-pulsar": await findSlowPulsar(tutorial),
    events: { file: `${run_id}/artifacts/search.singlepulse` },
    candidates: { run_id },
    orbit: { run_id: ORBIT_RUN_ID },
    residuals: { run_id: TIMING_RUN_ID },
  };
}

async function photograph(report: string, executablePath: string): Promise<void> {
  await using browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1366, height: 800 } });
  await page.goto(pathToFileURL(report).href, { waitUntil: "networkidle" });
  await page.click('a[href="#review"]');
  await page.screenshot({ path: join(PICTURES_DIR, "report.png") });
}

await runTask("pictures", async (args) => {
  parseFlags(args, {}, 0);
  const [browser, ...others] = await Promise.all(
    ["chromium", "tempo2", "prepdata"].map((name) => firstOnPath(name)),
  );
  if (!browser || others.includes(null)) {
    throw new Error("Put Chromium, tempo2 and PRESTO on PATH.");
  }
  await using home = await temporaryFolder();
  const tutorial = new Tutorial(home.path, { ...Deno.env.toObject(), PRESTO_RUNTIME: "host" });
  const [, night] = await tutorial.follow(1);
  for (const number of [3, 4, 5]) await tutorial.follow(number);
  for (const [name, subject] of Object.entries(await chooseViews(tutorial, night))) {
    const file = join(PICTURES_DIR, `${name}.png`);
    await tutorial.run("call", "view", JSON.stringify(subject), "--image", file);
  }
  await photograph(/^Report: (.*)/m.exec(night)![1], browser);
  print(`Wrote ${PICTURES_DIR}`);
});
