import assert from "node:assert/strict";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { burst, pulsar, readBundle, writeRun, writeSearch } from "./support.ts";

const [EARLY, LATE] = ["2026-02-01T10:00:00.000Z", "2026-02-02T10:00:00.000Z"];
const HEADER = "source_run_id,source_candidate_id,label,labelled_by,labelled_at,note";

test("labels come back from files, and a person's stay apart from a model's", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const input = await home.simulate("a.fil", { numSamples: 64 });
  const fresh = () => writeSearch(home, input, [pulsar(1), pulsar(2, { dm: 300 }), burst(1)]);
  const labelsOf = async (run_id) =>
    (await server.call("list_candidates", { run_id })).candidates
      .map((one) => [one.label, one.person_label, one.model_label, one.label_note]);
  const give = async (content, args) =>
    await server.call("import_labels", {
      labels_file: await home.write("l.csv", content),
      ...args,
    });
  const refusal = async (content) =>
    await server.refusal("import_labels", { labels_file: await home.write("l.csv", content) });
  const exported = async (run_id) =>
    await readBundle(await server.call("export_candidates_csv", { run_ids: [run_id] }));

  await t.step("a person's label counts, whoever spoke last", async () => {
    const run_id = await fresh();
    await give(`${HEADER}\n${run_id},per-0001,known,Ana,${EARLY},\n`);
    const given = { run_id, candidate_id: "per-0001", label: "noise", note: "faint" };
    assert.match((await server.call("label_candidate", given)).warnings[0], /person .* "known"/);
    assert.deepEqual((await labelsOf(run_id))[0], ["known", "known", "noise", "faint"]);
    const { rows: [row] } = await exported(run_id);
    assert.deepEqual(
      [row.label, row.label_given_by, row.labelled_by, row.model_label, row.noted_by],
      ["known", "person", "Ana", "noise", "test client"],
    );
    const { sources } = await server.call("list_sources", { run_ids: [run_id], label: "known" });
    assert.deepEqual(sources.map((source) => source.label_given_by), ["person"]);
    await give(`${HEADER}\n${run_id},per-0001,,Ana,${LATE},\n`);
    assert.deepEqual((await labelsOf(run_id))[0], ["noise", null, "noise", "faint"]);
  });

  await t.step("a file reads the same as a spreadsheet saves it", async () => {
    const run_id = await fresh();
    const lines = ["Night 3;;", HEADER.replaceAll(",", ";"), ";;;;;"].concat(
      `${run_id};per-0001;promising;Zoë;${EARLY};"'=très net, à revoir;\r\nvite"`,
      `${run_id};sp-0001;;;;only a note`,
    );
    const text = `\ufeff${lines.join("\r\n")}`;
    assert.equal((await give(text)).stored, 2);
    assert.deepEqual(await labelsOf(run_id), [
      ["promising", "promising", null, "=très net, à revoir;\nvite"],
      [null, null, null, null],
      [null, null, null, "only a note"],
    ]);
    assert.deepEqual(await give(text), { stored: 0, unchanged: 2, skipped: [], warnings: [] });
  });

  await t.step("an older label, and a row of no search, are named and left out", async () => {
    const [run_id, single] = [await fresh(), await writeRun(home, "accelsearch")];
    const { stored, skipped } = await give([
      HEADER,
      `${run_id},per-0001,known,Ana,${LATE},`,
      `${run_id},per-0001,noise,Ben,${EARLY},`,
      `${run_id},per-0009,noise,Ben,${EARLY},`,
      `${single},a:1,noise,Ben,${EARLY},`,
    ].join("\n"));
    assert.equal(stored, 1);
    assert.match(
      skipped.map(({ line, why }) => `${line} ${why}`).join("\n"),
      /^3 Ana gave a newer label\n4 .* no candidate "per-0009"\n5 .* a run of accelsearch$/,
    );
  });

  await t.step("a model's label in a file does not become a person's", async () => {
    const run_id = await fresh();
    const given = { run_id, candidate_id: "per-0001", label: "noise" };
    const { labelled_at } = await server.call("label_candidate", given);
    await give(`${HEADER}\n${run_id},per-0001,noise,test client,${labelled_at},\n`);
    const table = await (await exported(run_id)).text("candidates.csv");
    assert.match(await refusal(table), /NO_LABELS.*holds none/);
    assert.deepEqual((await labelsOf(run_id))[0], ["noise", null, "noise", null]);
    await give(table.replace(",noise,", ",known,"), { labelled_by: "Ana" });
    assert.equal((await exported(run_id)).rows[0].labelled_by, "Ana");
  });

  await t.step("a note that is typed into candidates.csv is kept", async () => {
    const run_id = await fresh();
    await server.call("label_candidate", { run_id, candidate_id: "per-0001", label: "noise" });
    const table = await (await exported(run_id)).text("candidates.csv");
    await give(table.replace(",noise,,", ",noise,seen in 2019,"), { labelled_by: "Ana" });
    const [{ label_note, noted_by, label_given_by }] = (await exported(run_id)).rows;
    assert.deepEqual([label_note, noted_by, label_given_by], ["seen in 2019", "Ana", "model"]);
  });

  await t.step("CandyJar's classes are read by the names of its pictures", async () => {
    const run_id = await fresh();
    const rows = { "per-0001": "T1_CAND", "per-0002": "UNCAT", "sp-0001": "RFI" };
    const lines = Object.entries(rows)
      .map(([id, type]) => `0,2023-02-25T06:00:00,plots/${run_id}_${id}.png,${type}\n`);
    await give(`beamid,utc,png,classification\n${lines.join("")}`);
    assert.deepEqual((await labelsOf(run_id)).map(([, person]) => person), [
      "promising",
      null,
      "interference",
    ]);
  });

  await t.step("a bad file is refused whole, with its line", async () => {
    const run_id = await fresh();
    const good = `${HEADER}\n${run_id},per-0001,known,Ana,${EARLY},\n${run_id},sp-0001,noise,`;
    assert.match(await refusal(`${good}Ana,01/02/2026,`), /"01\/02\/2026" at line 3/);
    assert.match(await refusal(`${good}Ana,,one, two`), /no whole CSV.*line 3/);
    const latin = Uint8Array.from(`${good}Zoë,,`, (letter) => letter.charCodeAt(0));
    assert.match(await refusal(latin), /line 3.*UTF-8/);
    assert.match(await refusal("a,b\n1,2\n"), /no column source_run_id/);
    assert.match(
      await refusal("beamid,utc,png,classification\n0,x,a.png,RFI"),
      /"a.png" at line 2/,
    );
    assert.deepEqual((await labelsOf(run_id))[0], [null, null, null, null]);
  });
});
