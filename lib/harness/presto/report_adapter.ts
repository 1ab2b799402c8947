import { basename, dirname, join, resolve } from "path";
import type { Page } from "playwright-core";
import { listFilesUnder } from "../../files.ts";
import { type Found, inject, search, type Trial } from "./adapter_kit.ts";

// The report's folder is handed to the browser under this address, which no name server knows.
const FOLDER_URL = "http://report.invalid/";
const PATIENCE_MS = 60_000;

async function inspect(trial: Trial, page: Page, path: string, found: Found): Promise<void> {
  const errors: string[] = [];
  const requests: string[] = [];
  const ownFiles = await listFilesUnder(dirname(path));
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error.message));
  await page.route("**/*", (route) => {
    const url = route.request().url();
    const own = ownFiles.find((name) => new URL(name, FOLDER_URL).href === url);
    if (own) return route.fulfill({ path: join(dirname(path), own) });
    requests.push(url);
    return route.abort();
  });
  await page.goto(FOLDER_URL + basename(path));
  await page.waitForSelector("body[data-ready]", { state: "attached" });
  const rows = page.locator("#candidates tbody tr[data-id]");
  const [count, firstId] = [await rows.count(), await rows.first().getAttribute("data-id")];
  const isListed = count === found.candidate_count && firstId === found.strong[0]?.candidate_id;
  trial.check("lists_candidates", isListed, `${count} of ${found.candidate_count} rows`);
  await rows.first().click();
  const width = await page.evaluate<number>(
    "(async (image) => (await image.decode().catch(() => {}), image.naturalWidth))" +
      "(document.querySelector('#detail-picture'))",
  );
  trial.check("shows_fold", width > 0, `the best candidate's picture is ${width} pixels wide`);
  await trial.keep("report.png", await page.screenshot());
  trial.check("no_script_errors", errors.length === 0, errors.join("; ") || "none");
  trial.check(
    "offline",
    requests.length === 0,
    requests.join(", ") || "it needs only its own folder",
  );
}

export async function openReport(trial: Trial): Promise<void> {
  await using server = await trial.connect();
  const found = await search(trial, server, await inject(trial, server));
  if (!found.report_html) throw new Error("the search wrote no report");
  const path = resolve(trial.path("outputs"), found.report_html);
  const { chromium } = await import("playwright-core");
  const { endpoint, cdp_endpoint } = trial.request.browser!;
  await using browser =
    await (endpoint
      ? chromium.connect(endpoint, { timeout: PATIENCE_MS })
      : chromium.connectOverCDP(cdp_endpoint!, { timeout: PATIENCE_MS }));
  trial.versions.browser = browser.version();
  await inspect(trial, await browser.newPage(), path, found);
}
