import assert from "node:assert/strict";
import {
  compatibilityTable,
  parseRecords,
  withTable,
} from "../../lib/build/compatibility_table.ts";
import { test } from "../support/tiers.ts";

test("a tool passes on an image only if it ran there and no test failed at it", () => {
  const tools = [
    { name: "a", needs: { programs: ["a.py"] } },
    { name: "b", needs: null },
    { name: "c", needs: null },
  ];
  const passed = { tools: ["a", "a", "b"], hasPassed: true };
  const table = compatibilityTable(tools, [
    { title: "new", records: [passed, passed] },
    { title: "old", records: [passed, { tools: ["a"], hasPassed: false }] },
    { title: "none", records: [{ tools: [], hasPassed: true, lacking: "a" }] },
  ]);
  assert.deepEqual(table.replace(/ +/g, " ").split("\n").slice(2), [
    "| `a` | `a.py` | passed (2) | **failed** | not in it |",
    "| `b` | own code | passed (2) | passed (1) | not run |",
  ]);
});

test("of a test that was run again, the last line counts", () => {
  const [first, second] = [false, true].map((hasPassed) => ({ test: "t", tools: [], hasPassed }));
  assert.deepEqual(parseRecords(`${JSON.stringify(first)}\n${JSON.stringify(second)}\n`), [second]);
});

test("the table replaces what stands between the page's markers", async () => {
  const page = await Deno.readTextFile(
    new URL("../../docs/reference/compatibility.md", import.meta.url),
  );
  const once = withTable(page, "FIRST");
  assert.equal(withTable(once, "SECOND"), once.replace("FIRST", "SECOND"));
  assert.throws(() => withTable("no markers", "TABLE"), /lacks the markers/);
});
