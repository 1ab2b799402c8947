import { z } from "zod";
import { invalidArgument, quote, whichApply } from "../../lib/errors.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { parseNumber, readText, rowsOf } from "../../lib/formats/text.ts";
import { isPresto6OrLater } from "../../lib/presto/frame.ts";
import { distinctStems } from "../../lib/presto/names.ts";
import { openSpectrum, type SeriesInput, stageSeries } from "../../lib/presto/series.ts";
import { productError } from "../../lib/runs/workspace.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { fileList } from "../file_parameters.ts";
import { maybeNumber, maybeText, texts } from "../parameters.ts";

const SUMMARY_FILE = "stacksearch_candidates.txt";
const LISTED = 20;

function checkStackable(spectra: SeriesInput[]): void {
  const [first] = spectra;
  const seen = new Set<string>();
  for (const { file, inf } of spectra) {
    if (seen.has(file.path)) {
      const problem = `${
        quote(file.given)
      } is given twice, which would make noise look like signal`;
      throw invalidArgument(problem, "Give each spectrum once.");
    }
    seen.add(file.path);
    // Further apart, the highest bins no longer line up.
    if (Math.abs(durationS(inf) - durationS(first.inf)) > inf.sampleTimeS) {
      throw invalidArgument(
        `${quote(file.given)} covers ${durationS(inf)} s and the first file ${
          durationS(first.inf)
        } s`,
        "Stack spectra of one length: cut the data alike with presto_fb_truncate.",
      );
    }
  }
}

function doubtsAbout(spectra: SeriesInput[]): string[] {
  const starts = spectra.map(({ inf }) => Number(inf.epochMjd));
  return whichApply([
    [
      new Set(starts).size < starts.length,
      "Some spectra start at the same time. If they share their noise, the sigmas are too high.",
    ],
    [
      Math.max(...starts) - Math.min(...starts) > 1 &&
      spectra.some(({ inf }) => !inf.isBarycentred),
      "Not all spectra are barycentred, so a pulsar may lie in different bins on different days.",
    ],
  ]);
}

/** Rows of sigma, frequency, period, bin, power and harmonics. */
function parseRows(text: string): number[][] {
  return Array.from(rowsOf(text), ({ line, words }) => {
    const cells = words.map(parseNumber);
    if (cells.length === 6 && !cells.includes(null)) return cells as number[];
    throw productError(`stacksearch.py wrote the unreadable row ${quote(line)}`);
  });
}

export const stacksearch: Tool = defineRunTool({
  name: "stacksearch",
  description: "Add the power spectra of equally long observations and search the sum.",
  label: "experimental / image-dependent",
  profiles: ["advanced"],
  needs: { programs: ["stacksearch.py"] },
  files: { fft_files: fileList(openSpectrum, ".fft", { min: 2, max: 256 }) },
  input: { sigma: z.number().min(3).max(50).default(8) },
  echoes: ["fft_files"],
  result: {
    candidate_files: texts,
    summary_file: z.string(),
    top_candidates: z.array(z.object({
      cand_num: z.int(),
      sigma: z.number().describe("With no allowance for trials"),
      frequency_hz: z.number(),
      period_ms: z.number(),
      num_harmonics: z.int(),
      dm: maybeNumber,
      note: maybeText,
    })),
    notes: texts,
  },
  check: ({ fft_files }) => checkStackable(fft_files),
  async run({ fft_files, sigma }, run) {
    run.warn(...doubtsAbout(fft_files));
    // Before version 6 the script opens its inputs for writing.
    const writable = !isPresto6OrLater((await run.services.sandbox.ready()).capabilities);
    const stems = distinctStems(fft_files.map(({ file }) => file.name));
    for (const [at, stem] of stems.entries()) {
      await stageSeries(run, fft_files[at], { stem, writable });
    }
    const names = stems.map((stem) => `${stem}.fft`);
    await run.exec(["stacksearch.py", "-t", String(sigma), "-o", SUMMARY_FILE, ...names]);
    const rows = parseRows(
      await readText(run.files.artifactPath(await run.files.keep(SUMMARY_FILE))),
    );
    const dms = new Set(fft_files.map(({ inf }) => inf.radio?.dm ?? null));
    return {
      candidate_files: [SUMMARY_FILE],
      summary_file: SUMMARY_FILE,
      top_candidates: rows.slice(0, LISTED).map((row, at) => ({
        cand_num: at + 1,
        sigma: row[0],
        frequency_hz: row[1],
        period_ms: row[2],
        num_harmonics: row[5],
        dm: dms.size === 1 ? [...dms][0] : null,
        note: null,
      })),
      notes: [`PRESTO's stacksearch.py found ${rows.length} candidates above ${sigma} sigma.`],
    };
  },
});
