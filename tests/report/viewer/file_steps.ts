import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { join } from "path";
import { HOSTILE, parseCsv } from "../support.ts";
import { becomes, controlsOf } from "./controls.ts";
import { REASONS } from "./fixture.ts";

const [PULSAR, UNFOLDED, RADAR] = ["s1-per-0001", "s1-per-0002", "s1-per-0003"];
const [BURSTS, KNOWN] = [["s2-sp-0001", "s2-sp-0002", "s2-sp-0003"], "s3-per-0001"];
const ALL = [PULSAR, ...BURSTS, KNOWN, UNFOLDED, RADAR];

async function open(page, path) {
  await page.goto(pathToFileURL(path).href);
  await page.waitForSelector("body[data-ready]");
}

/** The report of the night. Gives the labels.csv that it saved. */
export async function nightSteps(t, { page, server, night, reportPath }) {
  const { text, shows, lists, selects, press, pictureWidth, isInSight } = controlsOf(page);
  const reset = () => page.click("#reset-filters").then(() => lists(...ALL));
  const pick = (id) => page.click(`tr[data-id="${id}"]`).then(() => selects(id));
  const reload = () => page.reload().then(() => page.waitForSelector("body[data-ready]"));
  await page.setViewportSize({ width: 1366, height: 650 });
  await open(page, reportPath);

  await t.step(
    "the first screen has the gaps; each search its accelerations and mask",
    async () => {
      assert.deepEqual(await page.locator("#gaps li").allTextContents(), [
        "DM 812: failed: out of memory (in night 1/beam 02 of field 7.fil)",
        "DMs over 1000 (in every search)",
        "accelerations beyond zmax 50 (in every search)",
        "periods over 10–12 s: too few turns (in every search)",
      ]);
      assert.ok(await isInSight("#gaps li"));
      const sections = await page.locator("#coverage details").allTextContents();
      for (const [at, section] of sections.entries()) {
        assert.match(section, /zmax 50, or ±20800 m\/s² for a harmonic at 200 Hz/);
        assert.match(section, new RegExp(`lowest\\)1 \\(no. ${101 + at}\\)`));
      }
      assert.equal(sections.length, 3);
    },
  );

  await t.step("a mask has one share, and a candidate one S/N", async () => {
    const shares = (await text("main")).match(/[\d.]+(?=% masked)|(?<=Masked)[\d.]+/g);
    assert.deepEqual(shares, ["17", "17", "18", "18", "19", "19"]);
    await pick(KNOWN);
    assert.deepEqual([...new Set((await page.innerText("main")).match(/\b14\.[45]\d*/g))], [
      "14.5",
    ]);
  });

  await t.step("at 1366x650 picture, reasons and label buttons show together", async () => {
    await pick(PULSAR);
    await page.click('a[href="#review"]');
    assert.equal(await pictureWidth(), 1200);
    assert.deepEqual(await page.locator("#detail-reasons li").allTextContents(), REASONS);
    assert.ok(await isInSight("#detail-picture, #detail-reasons li, #label-buttons button"));
    assert.ok((await page.locator("#detail-picture").boundingBox()).height > 300);
    await page.locator("#detail-facts dd").last().scrollIntoViewIfNeeded();
    assert.ok(await isInSight("#label-buttons button"));
  });

  await t.step("at 1280 px the files can be told apart", async () => {
    await page.setViewportSize({ width: 1280, height: 650 });
    assert.ok(await isInSight("#candidates td.file"));
    const names = await page.$$eval(
      "#candidates td.file",
      (cells) => cells.map((cell) => cell.scrollWidth <= cell.clientWidth && cell.textContent),
    );
    assert.deepEqual(names, ["01", "02", "02", "02", "03", "01", "01"]);
  });

  await t.step("a source's candidates stand together, or its best alone", async () => {
    await lists(...ALL);
    await page.click("#sources td:text('repeating')");
    await selects(BURSTS[0]);
    await shows("#detail-reasons", /Its source: repeating, .*3 detections/);
    await page.check("[name=best_only]");
    await lists(PULSAR, BURSTS[0], KNOWN, UNFOLDED, RADAR);
    await reset();
  });

  await t.step("it filters by period and sorts by kind", async () => {
    await page.fill("[name=min_period_ms]", "30");
    await page.fill("[name=max_period_ms]", "500");
    await lists(PULSAR, KNOWN);
    await reset();
    await page.click('th[data-key="kind"] button');
    await lists(...BURSTS, PULSAR, KNOWN, UNFOLDED, RADAR);
    await page.click('th[data-key="source"] button');
  });

  await t.step("Find knows verdicts, kinds and periods", async () => {
    const wanted = {
      "weak": [UNFOLDED],
      "Strong": [PULSAR, ...BURSTS, KNOWN],
      "strongest": [RADAR],
      "burst": BURSTS,
      "405.1": [KNOWN],
      "0.0371": [PULSAR],
      "b1828 periodic": [KNOWN],
      "nothing like this": [],
    };
    for (const [words, ids] of Object.entries(wanted)) {
      await page.fill("#filter-text", words);
      await lists(...ids);
    }
    await shows("#detail-title", /No candidate passes/);
    await reset();
  });

  await t.step("a dragged region shows its bounds, and is cleared alone", async () => {
    await page.selectOption("#filter-verdict", "strong");
    const { x, y, width, height } = await page.locator("#plot").boundingBox();
    const plot = () => page.$eval("#plot", (canvas) => canvas.toDataURL());
    await page.mouse.move(x + width / 2 + 52, y + 8);
    await page.mouse.down();
    await page.mouse.move(x + width - 20, y + height / 2);
    await page.mouse.up();
    await lists(...BURSTS);
    const [low, high, last] = await Promise.all(
      ["min_dm", "max_dm", "max_time_s"].map((name) => page.inputValue(`[name=${name}]`)),
    );
    assert.ok(
      low > 10 && low < 210 && high > 1000 && last > 55 && last < 65,
      `${[low, high, last]}`,
    );
    const before = await plot();
    await page.fill("[name=max_time_s]", "30");
    await becomes(async () => await plot() !== before, true);
    await page.click("#clear-region");
    await lists(PULSAR, ...BURSTS, KNOWN);
    await reset();
  });

  await t.step("the keys work after a filter is chosen", async () => {
    await pick(PULSAR);
    await page.focus("#filter-verdict");
    await page.selectOption("#filter-verdict", "strong");
    await press("ArrowRight");
    await selects(BURSTS[0]);
    await page.fill("[name=min_snr]", "5");
    await press("j");
    await selects(BURSTS[1]);
    assert.equal(await page.inputValue("#filter-verdict"), "strong");
  });

  await t.step("sorting and reloading keep the selection", async () => {
    await page.click('th[data-key="sigma"] button');
    const sorted = [PULSAR, BURSTS[0], KNOWN, BURSTS[1], BURSTS[2]];
    await lists(...sorted);
    await selects(BURSTS[1]);
    await reload();
    await lists(...sorted);
    await selects(BURSTS[1]);
    await page.click('th[data-key="source"] button');
    await reset();
  });

  await t.step("an unfolded candidate has a picture, and users' text stays text", async () => {
    await pick(UNFOLDED);
    assert.ok(await pictureWidth() > 0);
    const drawn = decodeURIComponent(await page.getAttribute("#detail-picture", "src"));
    assert.equal(drawn.match(/<circle/g).length, 3);
    await pick(RADAR);
    assert.equal(await text("#detail-reasons li:nth-child(2)"), HOSTILE);
    assert.deepEqual([await page.title(), await text("h1")], [HOSTILE, HOSTILE]);
  });

  await t.step("a candidate has its own commands, and links to its run with all", async () => {
    await pick(PULSAR);
    await shows(
      "#detail-commands pre",
      /^prepsubband .*\naccelsearch d0_DM50.000.fft$/,
    );
    await page.click("#detail-facts a");
    assert.ok(await isInSight(`#run-${night[0]} summary`));
    assert.equal((await page.innerText(`#run-${night[0]} pre`)).split("\n").length, 61);
  });

  await t.step(
    "a note takes nobody's label and is none; a late name reaches the labels",
    async () => {
      await pick(KNOWN);
      await shows("#label-status", /^1 of 7 labelled/);
      await press("n");
      await page.keyboard.type("=très net j1");
      await press("Enter", "j", "n");
      await selects(UNFOLDED);
      await page.keyboard.type("à revoir");
      await press("Enter");
      await shows("#detail-facts", /à revoir/);
      await shows("#label-status", /^1 of 7 labelled/);
      await pick(PULSAR);
      await press("1", "j", "5");
      await shows("#label-status", /^3 of 7 labelled/);
      await page.fill("#labeller", "Zoë, 2nd shift");
      await press("Enter", "k");
      await shows("#detail-facts", /promising, by Zoë/);
      await reload();
      await shows('#label-buttons [aria-pressed="true"]', "1 promising");
    },
  );

  const savedPath = server.home.path("data", "labels.csv");
  await t.step("the saved labels come back to the server", async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), press("s")]);
    await download.saveAs(savedPath);
    const saved = parseCsv((await Deno.readTextFile(savedPath)).replace(/^\ufeff/, ""));
    const ZOE = "Zoë, 2nd shift";
    assert.deepEqual(
      saved.map((
        one,
      ) => [one.candidate_id, one.label, one.labelled_by, one.note, one.noted_by, one.model_label]),
      [
        [PULSAR, "promising", ZOE, "", "", ""],
        [BURSTS[0], "unsure", ZOE, "", "", ""],
        [KNOWN, "known", "Ana", "'=très net j1", ZOE, ""],
        [UNFOLDED, "", "", "à revoir", ZOE, ""],
        [RADAR, "", "", "", "", "radar"],
      ],
    );
    const { stored, skipped } = await server.call("import_labels", { labels_file: "labels.csv" });
    assert.deepEqual([stored, skipped], [4, []]);
    const { candidates: [one] } = await server.call("list_candidates", { run_id: night[2] });
    assert.deepEqual([one.person_label, one.label_note], ["known", "=très net j1"]);
  });

  await t.step("a label that the first release left in the browser still shows", async () => {
    const kept = {
      label: "noise",
      note: "old",
      labelled_by: "Ben",
      labelled_at: "2026-01-02T00:00:00Z",
    };
    const entry = [`presto-mcp:label:${night[1]}:sp-0003`, JSON.stringify(kept)];
    await page.evaluate(([key, value]) => localStorage.setItem(key, value), entry);
    await reload();
    await pick(BURSTS[2]);
    await shows("#detail-facts", /noise, by Ben, 2026-01-02.*old \(by Ben\)/);
  });

  await t.step("it fits a narrow window", async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
  });
  return savedPath;
}

export async function crowdedSteps(t, { page, server, crowded }) {
  const { shows, selects, press, pictureWidth } = controlsOf(page);
  await t.step("a self-contained page of 10,000 candidates needs nothing beside it", async () => {
    const wishes = { run_ids: [crowded], max_pictures: 1, self_contained: true };
    const { output_dir } = await server.call("generate_report_html", wishes);
    await Deno.copyFile(join(output_dir, "report.html"), server.home.path("moved.html"));
    await page.setViewportSize({ width: 1400, height: 900 });
    await open(page, server.home.path("moved.html"));
    await shows("#summary", /Synthetic data[^]*1 strong candidate, 9,999 weak/);
    await shows("#coverage", /0 to 1000 pc[^]*tight binaries/);
    await becomes(pictureWidth, 1200);
    assert.equal(await page.locator("#candidates tbody tr").count(), 100);
    await page.click("#page-on");
    await shows("#page-number", "Page 2 of 100");
    await press("k");
    await shows("#page-number", "Page 1 of 100");
    await press("k", "j");
    await selects(await page.getAttribute("#candidates tbody tr:last-child", "data-id"));
  });
}
