import { resolve } from "path";
import type { Page } from "playwright-core";
import type { Trial } from "./adapter_kit.ts";
import { type Found, inject, search } from "./searching.ts";

// The page is handed to the browser under this address, which no name server knows.
const PAGE_URL = "http://report.invalid/";
const PATIENCE_MS = 60_000;

async function inspect(trial: Trial, page: Page, html: string, found: Found): Promise<void> {
  const errors: string[] = [];
  const requests: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error.message));
  await page.route("**/*", (route) => {
    const url = route.request().url();
    if (url === PAGE_URL) return route.fulfill({ contentType: "text/html", body: html });
    requests.push(url);
    return route.abort();
  });
  await page.goto(PAGE_URL);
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
  trial.check("offline", requests.length === 0, requests.join(", ") || "it asked for nothing");
}

export async function openReport(trial: Trial): Promise<void> {
  await using server = await trial.connect();
  const found = await search(trial, server, await inject(trial, server));
  if (!found.report_html) throw new Error("the search wrote no report");
  const html = await Deno.readTextFile(resolve(trial.path("outputs"), found.report_html));
  await trial.keep("search_report.html", html);
  const { chromium } = await import("playwright-core");
  const { endpoint, cdp_endpoint } = trial.request.browser!;
  await using browser =
    await (endpoint
      ? chromium.connect(endpoint, { timeout: PATIENCE_MS })
      : chromium.connectOverCDP(cdp_endpoint!, { timeout: PATIENCE_MS }));
  trial.versions.browser = browser.version();
  await inspect(trial, await browser.newPage(), html, found);
}
