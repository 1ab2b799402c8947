import { z } from "zod";
import { CodedError, invalidArgument } from "../../lib/errors.ts";
import { findFileKind } from "../../lib/formats/file_kind.ts";
import { readAllEvents } from "../../lib/presto/pulse_events.ts";
import { readPar } from "../../lib/formats/timing/par.ts";
import { PERIODS_FILE, readPeriods } from "../../lib/formats/timing/periods.ts";
import { readResiduals, RESIDUALS_FILE } from "../../lib/formats/timing/residuals.ts";
import { findOrigin } from "../../lib/report/findings/chain.ts";
import * as plots from "../../lib/report/plots/index.ts";
import { isUnfinished, listsCandidates, type Manifest } from "../../lib/runs/manifest.ts";
import { type InputFile, PathGuard } from "../../lib/runs/path_guard.ts";
import { readSearchCandidates, requireCandidate } from "../../lib/candidates/search_candidates.ts";
import { artifactPath } from "../../lib/runs/uris.ts";
import { timingOutcomeShape } from "../../lib/timing/fit/outcome.ts";
import { orbitOutcomeShape } from "../../lib/timing/orbit/outcome.ts";
import type { Call } from "../define.ts";
import { isMarkedSynthetic } from "./inspection.ts";
import { removeTree } from "../../lib/files.ts";
import { keepFirstPage } from "../../lib/presto/postscript.ts";
import type { Envelope } from "../../lib/runs/envelope.ts";
import { defineRunTool } from "../define_run.ts";
import { anyFile, file } from "../file_parameters.ts";

/** Not served by itself: only a run can use the sandbox, and this is view's. */
const conversion = defineRunTool({
  name: "view",
  description: "Convert PostScript to PNG.",
  profiles: [],
  needs: { programs: ["gs"] },
  withoutPresto: "Or view the .pfd, .mask or .singlepulse file, which needs no Ghostscript.",
  files: { file: file(anyFile, "PostScript") },
  result: { png_file: z.string() },
  run: async ({ file }, run) => ({
    png_file: await keepFirstPage(run, file.path, "page.png"),
  }),
});

/** Lends `use` the first page as a PNG. The run is then removed, since view only reads. */
async function withFirstPage<T>(
  given: string,
  call: Call,
  use: (pngPath: string) => Promise<T>,
): Promise<T> {
  const reply = await conversion.invoke({ file: given }, call);
  const { run_id, status, result, error, error_code } =
    (reply as { structure: Envelope }).structure;
  try {
    if (result) return await use(`${run_id}/artifacts/${result.png_file}`);
    throw new CodedError(
      error_code ?? "TIMEOUT",
      `the conversion of the PostScript ${error ? `failed: ${error}` : "did not end in time"}`,
      "Call again, or view the .pfd, .mask or .singlepulse file that it was drawn from.",
    );
  } finally {
    if (status === "RUNNING") await call.jobs.cancel(run_id);
    await removeTree(call.store.path(run_id));
  }
}

type View = plots.Plot;
type Window = { startS?: number; durationS?: number; dm?: number };

const ACCEL_TABLE = /_ACCEL_\d+(_JERK_\d+)?$/;
const EVENTS = /\.singlepulse(\.gz)?$/;
/** What tells most about a run comes first. */
const PRODUCTS_TO_SHOW = [
  ...[/\.pfd$/, /\.spd$/, /groups\.txt$/, EVENTS, ACCEL_TABLE, /\.mask$/, /\.png$/],
  ...[/\.fft$/, /\.dat$/, /\.fil$/, /\.bestprof$/, /\.e?ps(\.gz)?$/],
];

const siftedSchema = z.array(
  z.object({ period_ms: z.number(), dm: z.number(), sigma: z.number() }),
);

async function viewFile(file: InputFile, window: Window, call: Call): Promise<View> {
  const guard = new PathGuard(call.settings);
  const kind = await findFileKind(file.path, file.name);
  const unused = kind === "raw" ? [] : kind === "dat" ? [window.dm] : Object.values(window);
  if (unused.some((value) => value !== undefined)) {
    call.warnings.push(
      "Ignored: dm applies only to raw data, start_s and duration_s also to a .dat.",
    );
  }
  const isSynthetic = await isMarkedSynthetic(file, call);
  if (kind !== "postscript") {
    const maker = file.runId ? await call.store.readIfWhole(file.runId) : null;
    const dataName = await findOrigin(call.store, maker, call.warnings);
    return await plots.drawFile(file, guard, { ...window, isSynthetic, dataName });
  }
  const draw = async (given: string): Promise<View> =>
    await plots.drawFile(await guard.resolve(given), guard, { isSynthetic });
  const plot = await withFirstPage(file.given, call, draw);
  return { ...plot, summary: `${plot.summary} It is the first page.` };
}

async function viewCandidate(runId: string, candidateId: string, call: Call): Promise<View> {
  const search = await readSearchCandidates(call, runId);
  const candidate = requireCandidate(search, candidateId);
  const source = { runId, inputFiles: search.input_files, guard: new PathGuard(call.settings) };
  const { synthetic } = await call.store.read(runId);
  const plot = await plots.drawCandidate(candidate, source, { isSynthetic: synthetic });
  const verdict = `${candidate.candidate_id} is rated ${candidate.verdict}.`;
  return { ...plot, summary: [plot.summary, verdict, ...candidate.reasons].join("\n") };
}

async function viewProducts(
  manifest: Manifest,
  options: plots.PlotOptions,
  call: Call,
): Promise<View> {
  const { run_id, tool, status } = manifest;
  const all = await call.store.listArtifacts(run_id);
  const pattern = PRODUCTS_TO_SHOW.find((kind) => all.some((name) => kind.test(name)));
  if (!pattern) {
    throw new CodedError(
      "NOTHING_TO_SHOW",
      `${run_id}, a run of ${tool} that ended as ${status}, has no product that can be drawn`,
      "See its artifact_uris for what it holds.",
    );
  }
  if (status !== "SUCCESS") {
    call.warnings.push(`The run ended as ${status}: its products may be partial.`);
  }
  const guard = new PathGuard(call.settings);
  const files: InputFile[] = [];
  for (const name of all.filter((name) => pattern.test(name))) {
    files.push(await guard.resolve(`${run_id}/artifacts/${name}`));
  }
  if (pattern === EVENTS) return await plots.drawEvents(await readAllEvents(files), options);
  if (pattern === ACCEL_TABLE) return await plots.drawAccelFiles(files, options);
  const plot = await viewFile(files[0], {}, call);
  const others = files.length > 1 ? `, the first of ${files.length}: give file for another` : "";
  return { ...plot, summary: `${plot.summary}\nShown: ${files[0].given}${others}.` };
}

async function viewSearch(runId: string, options: plots.PlotOptions, call: Call): Promise<View> {
  const { candidates, coverage } = await readSearchCandidates(call, runId);
  const names = (await call.store.listArtifacts(runId)).filter((name) => EVENTS.test(name));
  return await plots.drawOverview(candidates, {
    ...options,
    lengthS: coverage.seconds_searched,
    dmRange: [coverage.dm_low, coverage.dm_high],
    events: await readAllEvents(
      names.map((name) => ({ path: call.store.path(runId, "artifacts", name) })),
    ),
  });
}

/** Null for a run that fitted neither arrival times nor periods. */
async function viewFit(
  { run_id, result }: Manifest,
  options: plots.PlotOptions,
  call: Call,
): Promise<View | null> {
  const path = (name: string): string => call.store.path(run_id, "artifacts", name);
  const timing = z.object(timingOutcomeShape).safeParse(result).data;
  if (timing) {
    return await plots.drawResiduals(await readResiduals(path(RESIDUALS_FILE)), timing, options);
  }
  const orbit = z.object(orbitOutcomeShape).safeParse(result).data;
  if (!orbit) return null;
  const { path: parPath } = await new PathGuard(call.settings).resolve(
    artifactPath(run_id, orbit.solutions[0].par_file),
  );
  return await plots.drawPeriods(
    await readPeriods(path(PERIODS_FILE)),
    await readPar(parPath),
    orbit,
    options,
  );
}

async function viewRun(runId: string, call: Call): Promise<View> {
  const manifest = await call.jobs.manifest(runId);
  if (isUnfinished(manifest)) {
    throw new CodedError(
      "RUN_IS_LIVE",
      `${runId} is still running`,
      "Wait for it with presto_wait_for_run.",
    );
  }
  const options = {
    title: manifest.label ?? runId,
    subtitle: runId,
    isSynthetic: manifest.synthetic,
  };
  if (listsCandidates(manifest)) return await viewSearch(runId, options, call);
  const fit = await viewFit(manifest, options, call);
  if (fit) return fit;
  const sifted = siftedSchema.safeParse(manifest.result?.surviving_candidates).data;
  if (!sifted) return await viewProducts(manifest, options, call);
  const points = sifted.map(({ period_ms, dm, sigma }) => ({
    periodS: period_ms / 1000,
    dm,
    sigma,
  }));
  return await plots.drawPeriodsAndDms(points, options);
}

export interface Subject {
  file?: InputFile;
  run_id?: string;
  candidate_id?: string;
  start_s?: number;
  duration_s?: number;
  dm?: number;
}

export async function drawSubject(subject: Subject, call: Call): Promise<View> {
  const { file, run_id, candidate_id, start_s, duration_s, dm } = subject;
  if (file ? run_id || candidate_id : !run_id) {
    throw invalidArgument(
      file ? "both a file and a run or candidate were given" : "neither file nor run_id was given",
      "Give file, or run_id with candidate_id, or run_id alone.",
    );
  }
  const window = { startS: start_s, durationS: duration_s, dm };
  if (file) return await viewFile(file, window, call);
  if (Object.values(window).some((value) => value !== undefined)) {
    call.warnings.push("start_s, duration_s and dm apply only to a file and were ignored.");
  }
  return await (candidate_id ? viewCandidate(run_id!, candidate_id, call) : viewRun(run_id!, call));
}
