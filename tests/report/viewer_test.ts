import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { join } from "path";
import { startServer } from "../support/server.ts";
import { onPath, testWith } from "../support/tiers.ts";
import { burst, HOSTILE, parseCsv, pulsar, writeSearch } from "./support.ts";

const CHROMIUM = await onPath("chromium") ?? await onPath("google-chrome");
const PATIENCE_MS = 180_000;

function manyCandidates() {
  const weak = Array.from(
    { length: 9997 },
    (_, at) =>
      pulsar(at + 3, {
        verdict: "weak",
        snr_or_sigma: 7 - at / 5000,
        dm: 100 + at % 700,
        period_sec: 0.001 * (1 + at % 900),
      }),
  );
  return [
    pulsar(1, { evidence_file: "per-0001.pfd", snr_or_sigma: 30 }),
    burst(1, { dm: 950 }),
    pulsar(2, { verdict: "interference", dm: 0, snr_or_sigma: 99, reasons: [HOSTILE] }),
    ...weak,
  ];
}

testWith({ Chromium: CHROMIUM }, "the viewer works offline with 10,000 candidates", async (t) => {
  await using server = await startServer();
  const input = await server.home.simulate("a.fil", { numSamples: 64 });
  const run_id = await writeSearch(server.home, input, manyCandidates(), { synthetic: true });
  await server.call("label_candidate", { run_id, candidate_id: "per-0002", label: "radar" });
  const write = (args) =>
    server.call("generate_report_html", {
      run_ids: [run_id],
      title: HOSTILE,
      max_pictures: 1,
      ...args,
    });
  const { output_dir } = await write();

  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath: CHROMIUM, timeout: PATIENCE_MS });
  const context = await browser.newContext({
    offline: true,
    viewport: { width: 1400, height: 900 },
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("requestfailed", (request) => faults.push(`failed: ${request.url()}`));
  page.on(
    "request",
    (request) => /^(file|data|blob):/.test(request.url()) || faults.push(request.url()),
  );
  async function open(path) {
    await page.goto(pathToFileURL(path).href);
    await page.waitForSelector("body[data-ready]");
  }
  const text = (selector) => page.textContent(selector);
  const firstId = () => page.getAttribute("#candidates tbody tr", "data-id");
  const pictureWidth = () =>
    page.$eval("#detail-picture", (image) => image.decode().then(() => image.naturalWidth));
  await open(join(output_dir, "report.html"));

  await t.step("it opens on the summary and the best candidate", async () => {
    assert.deepEqual([await page.title(), await text("h1")], [HOSTILE, HOSTILE]);
    assert.match(await text("#summary"), /Synthetic data[^]*2 strong candidates, 9,997 weak/);
    assert.match(await text("#coverage"), /0 to 1000 pc[^]*tight binaries/);
    assert.equal(await text("#detail-title"), "per-0001 strong");
    assert.equal(await pictureWidth(), 1200);
    assert.equal(await page.locator("#candidates tbody tr").count(), 100);
  });

  await t.step("it sorts and filters", async () => {
    await page.click('th[data-key="dm"] button');
    assert.equal(await firstId(), "per-0002");
    assert.equal(await text("#detail-reasons"), HOSTILE);
    assert.match(await text("#detail-facts"), /radar, by test client/);
    await page.click('th[data-key="dm"] button');
    assert.equal(await firstId(), "sp-0001");
    await page.selectOption("#filter-verdict", "strong");
    assert.equal(await text("#shown-count"), "2 of 10000 shown");
    await page.fill("#filter-text", "nothing like this");
    assert.match(await text("#detail-title"), /No candidate passes/);
    await page.click("#reset-filters");
    assert.equal(await text("#shown-count"), "10000 of 10000 shown");
    await page.click('th[data-key="verdict"] button');
    await page.click("#page-on");
    assert.deepEqual([await text("#page-number"), await firstId()], ["Page 2 of 100", "per-0101"]);
    await page.keyboard.press("k");
    assert.equal(await text("#page-number"), "Page 1 of 100");
  });

  await t.step("a region dragged on the plot filters the table", async () => {
    await page.locator("#plot").scrollIntoViewIfNeeded();
    const { x, y, width, height } = await page.locator("#plot").boundingBox();
    await page.mouse.move(x + width / 2, y + 1);
    await page.mouse.down();
    await page.mouse.move(x + width - 1, y + height - 1);
    await page.mouse.up();
    assert.match(await text("#shown-count"), /^1 of 10000 shown, within/);
    assert.equal(await firstId(), "sp-0001");
    await page.click("#reset-filters");
  });

  await t.step("labels given by key outlast a reload and are saved", async () => {
    await page.fill("#labeller", "Ana, 2nd shift");
    await page.keyboard.press("Escape");
    for (const key of ["k", "1", "j", "5", "n"]) await page.keyboard.press(key);
    await page.keyboard.type("=j1");
    await open(join(output_dir, "report.html"));
    assert.equal(await text('#label-buttons [aria-pressed="true"]'), "1 promising");
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("s")]);
    const saved = parseCsv(await Deno.readTextFile(await download.path()));
    assert.deepEqual(saved.map((row) => [row.candidate_id, row.label, row.note, row.labelled_by]), [
      ["per-0001", "promising", "", "Ana, 2nd shift"],
      ["sp-0001", "unsure", "'=j1", "Ana, 2nd shift"],
      ["per-0002", "radar", "", "test client"],
    ]);
  });

  await t.step("it fits a narrow window", async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
  });

  await t.step("a self-contained page needs nothing beside it", async () => {
    const whole = await write({ self_contained: true });
    await Deno.copyFile(join(whole.output_dir, "report.html"), server.home.path("moved.html"));
    await open(server.home.path("moved.html"));
    assert.equal(await pictureWidth(), 1200);
  });

  assert.deepEqual(faults, []);
});
