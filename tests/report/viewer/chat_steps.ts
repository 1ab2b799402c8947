import assert from "node:assert/strict";
import { connectChatClient, startChatHost } from "./chat_host.ts";
import { becomes, controlsOf } from "./controls.ts";
import { REASONS } from "./fixture.ts";

export async function chatSteps(t, { page, server, night, crowded }) {
  await using client = await connectChatClient(server.home);
  const show = await startChatHost(page, client);
  const candidateOf = async (run_id, id) =>
    (await server.call("list_candidates", { run_id, limit: 50 })).candidates
      .find(({ candidate_id }) => candidate_id === id);
  await page.setViewportSize({ width: 1100, height: 750 });

  await t.step("only a client with Apps is told of the viewer's own tools", async () => {
    const own = async (one) =>
      (await one.listTools()).tools.filter(({ _meta }) => _meta?.ui?.visibility);
    assert.deepEqual([(await own(client)).length, (await own(server.client)).length], [3, 0]);
    assert.ok((await client.listTools()).tools.length <= 24);
  });

  await t.step("a client without Apps gets the list and a report", async () => {
    const { sources, report_html } = await server.call("review_candidates", {
      run_ids: [night[2]],
    });
    assert.deepEqual(sources.map((one) => [one.known_source, one.label]), [["B1828-11", "known"]]);
    assert.match(await Deno.readTextFile(report_html), /"known":"B1828-11"/);
  });

  await t.step("in a chat a label is stored at once, and the model is told", async () => {
    const { frame, seen, result } = await show({ run_ids: night });
    const { shows, selects, press, pictureWidth } = controlsOf(page, frame);
    assert.equal(result.structuredContent.report_html, null);
    await frame.waitForSelector("body[data-ready]");
    await shows("#headline", "5 sources, 3 of them strong, from 7 candidates.");
    await becomes(pictureWidth, 1200);
    assert.deepEqual(await frame.locator("#detail-reasons li").allTextContents(), REASONS);
    await shows("#detail-commands pre", /accelsearch d0_DM50.000.fft/);
    await frame.click("#detail-title");
    await press("j", "j", "4", "n");
    await selects("sp-0002");
    await page.keyboard.type("no sweep");
    await press("Enter");
    await becomes(() => seen.toldModel.at(-1), /"sp-0002","label":"noise","note":"no sweep"/);
    const stored = await candidateOf(night[1], "sp-0002");
    assert.deepEqual([stored.label, stored.person_label, stored.label_note], [
      "noise",
      "noise",
      "no sweep",
    ]);
    await frame.fill("#labeller", "Ben");
    await press("Enter");
    await shows("#detail-facts", /noise, by Ben.*no sweep \(by Ben\)/);
    await press("0");
    await becomes(async () => (await candidateOf(night[1], "sp-0002")).label, null);
  });

  await t.step("a label that the server cannot store does not show as given", async () => {
    const frame = page.frames()[1];
    const { shows, press } = controlsOf(page, frame);
    const path = server.home.path("runs", night[1], "labels.jsonl");
    await Deno.remove(path);
    await Deno.mkdir(path);
    await press("2");
    await shows("#viewer-error", /not stored.*labels.jsonl is not a regular file/);
    assert.equal(await frame.locator('[aria-pressed="true"]').count(), 0);
  });

  await t.step(
    "of 10,000 candidates it loads one page, and pictures as they are needed",
    async () => {
      const { frame, seen, result } = await show({ run_ids: [crowded] });
      const { shows, press, pictureWidth } = controlsOf(page, frame);
      const asked = (name) => seen.calls.filter((call) => call.name === `presto_review_${name}`);
      await shows("#shown-count", /^10000 of 10000 shown/);
      await shows("#notices", /Synthetic data/);
      const bytes = seen.pageBytes + JSON.stringify(result).length + asked("page")[0].bytes;
      assert.ok(bytes < 100_000, `${bytes} bytes`);
      await frame.click("#detail-title");
      await press("j");
      await shows("#detail-title", /weak/);
      await becomes(pictureWidth, 1200);
      assert.ok(asked("page").length === 1 && asked("detail").length <= 3);
    },
  );

  await t.step("a refusal shows in the frame", async () => {
    const { frame } = await show({ run_ids: ["20260101T000000Z-AAAAAA"] });
    await controlsOf(page, frame).shows("#viewer-error", /RUN_NOT_FOUND/);
  });
}
