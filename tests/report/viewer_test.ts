// One server, one browser and one set of runs serve all the steps, which build on each other.
import assert from "node:assert/strict";
import { startHttpServer } from "../support/http_server.ts";
import { findNode, NEEDS_NPM } from "../support/npm.ts";
import { startServer } from "../support/server.ts";
import { onPath, stepWith, testWith } from "../support/tiers.ts";
import { HOSTILE } from "./support.ts";
import { becomes, controlsOf, PATIENCE_MS, watchFaults } from "./viewer/controls.ts";
import { crowdedSteps, nightSteps } from "./viewer/file_steps.ts";
import { writeCrowdedSearch, writeNight } from "./viewer/fixture.ts";
import { openInFirefox, openInLibreOffice, startInspector } from "./viewer/other_programs.ts";

const CHROMIUM = await onPath("chromium") ?? await onPath("google-chrome");
const FIREFOX = await onPath("firefox-esr") ?? await onPath("firefox");
const LIBREOFFICE = await onPath("soffice");
const NODE = Object.values(NEEDS_NPM).every(Boolean) && await findNode("22.19");

testWith({ Chromium: CHROMIUM }, "the viewer works from a file and in a chat", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const night = await writeNight(home);
  await server.call("label_candidate", {
    run_id: night[0],
    candidate_id: "per-0003",
    label: "radar",
  });
  const labels = `source_run_id,source_candidate_id,label\n${night[2]},per-0001,known\n`;
  await server.call("import_labels", {
    labels_file: await home.write("ana.csv", labels),
    labelled_by: "Ana",
  });
  const wishes = { run_ids: night, title: HOSTILE, max_pictures: 1 };
  const reportPath = `${
    (await server.call("generate_report_html", wishes)).output_dir
  }/report.html`;

  const { chromium } = await import("playwright-core");
  await using browser = await chromium.launch({ executablePath: CHROMIUM, timeout: PATIENCE_MS });
  const context = await browser.newContext({ offline: true });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = watchFaults(page);

  const savedPath = await nightSteps(t, { page, server, night, reportPath });
  const crowded = await writeCrowdedSearch(home, 10_000);
  await crowdedSteps(t, { page, server, crowded });
  const { chatSteps } = await import("./viewer/chat_steps.ts");
  await chatSteps(t, { page, server, night, crowded });
  assert.deepEqual(faults, []);

  await stepWith(t, "npm and Node 22.19", NODE, "the Inspector shows the app", async () => {
    await using http = await startHttpServer({ env: { PRESTO_RUNS_DIR: home.path("runs") } });
    await using inspector = await startInspector(NODE, home.dir, http.url, { run_ids: night });
    await using page = await browser.newPage();
    await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
    await page.goto(inspector.url, { timeout: PATIENCE_MS });
    await page.waitForSelector('[data-app-status="ready"]', { timeout: PATIENCE_MS });
    const { shows, pictureWidth } = controlsOf(page, page.frames().at(-1));
    await shows("#detail-title", "per-0001 strong");
    await becomes(pictureWidth, 1200);
  });

  await stepWith(t, "Firefox", FIREFOX, "Firefox keeps a label after it is closed", async () => {
    const open = () => openInFirefox(FIREFOX, home.path("firefox"), reportPath);
    {
      await using firefox = await open();
      await becomes(() => firefox.text("#detail-title"), /per-0001/);
      await firefox.press("5");
      await becomes(() => firefox.text('[aria-pressed="true"]'), "5 unsure");
    }
    await using firefox = await open();
    await becomes(() => firefox.text('[aria-pressed="true"]'), "5 unsure");
  });

  await stepWith(
    t,
    "LibreOffice",
    LIBREOFFICE,
    "LibreOffice keeps the accents, and runs no note",
    async () => {
      const sheet = await openInLibreOffice(LIBREOFFICE, home.path("office"), savedPath);
      for (const cell of ["candidate_id", "Zoë, 2nd shift", "à revoir", "&apos;=très net j1"]) {
        assert.ok(sheet.includes(`<text:p>${cell}</text:p>`), cell);
      }
      assert.doesNotMatch(sheet, /table:formula/);
    },
  );
});
