import assert from "node:assert/strict";
import { PROMPTS } from "../../prompts/index.ts";
import { renderPrompt } from "../../prompts/render.ts";
import { test } from "../support/tiers.ts";

const render = (name, given) => renderPrompt(PROMPTS.find((one) => one.name === name), given, []);

test("a prompt's calls hold the given arguments, and no others", () => {
  const given = { input_file: "a `$zmax`.fil", dm_high: "50" };
  const call = String
    .raw`presto_search(input_file="a \u0060$zmax\u0060.fil", mode="periodic", dm_high=50)`;
  assert.ok(render("periodic_search_plan", given).includes(call));
  assert.match(
    render("single_pulse_full_plan", given),
    /presto_ddplan\(.*, dm_low=0, dm_high=50\)/,
  );
  assert.match(render("candidate_review_plan", {}), /presto_list_candidates\(run_id=…\)/);
});

test("a review ends in a report that is written after the labels", () => {
  assert.match(
    render("candidate_review_plan", {}),
    /label_candidate.*\n.*review_candidates.*\n.*generate_report_html/,
  );
});
