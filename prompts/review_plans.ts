import { GOAL, INPUT_FILE, type Prompt, type Value, withGoal } from "./define.ts";

const RUN_ID = { description: "A run; the recent ones if absent", shownIfAbsent: "…" };

function findRuns(run_id: Value): string {
  return run_id
    ? "Call `presto_summarize_run(run_id=$run_id)`."
    : "Call `presto_list_runs`, and pick the runs that belong together.";
}

export const REVIEW_PLANS: Prompt[] = [
  {
    name: "fold_known_candidate_plan",
    description: "Fold a known source, and time it",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      period_seconds: { description: "Its period", kind: "number", required: true },
      dm: { description: "Its DM", kind: "number", required: true },
    },
    steps: () => [
      "Make a mask with `presto_rfifind(input_file=$input_file)`.",
      "Call `presto_prepfold(input_file=$input_file, period_seconds=$period_seconds, dm=$dm, mask_file=…, refine=true)`. " +
      "With an ephemeris, use `presto_prepfold(input_file=$input_file, par_file=…)`.",
      "Look at the fold with `presto_view(file=…)`, and compare the measured period and DM with the given ones.",
      "For arrival times, fold again without refine and call `presto_get_toas(pfd_file=…, gaussian_width=…)`.",
    ],
  },
  {
    name: "fold_qc_plan",
    description: "Judge a fold",
    judgesCandidates: true,
    arguments: { pfd_file: { description: "A .pfd", required: true }, goal: GOAL },
    steps: ({ goal }) => [
      "Call `presto_inspect_file(file=$pfd_file)` and `presto_view(file=$pfd_file)`.",
      "Ask of each panel: is the pulse there throughout, across the band, and best at a DM above zero and at one period?",
      "If a few parts or subbands spoil it, remove them with `presto_pfdzap(pfd_file=$pfd_file, zap_commands=…)` and look again.",
      "Compare its period with known pulsars by `presto_compare_periods(period_ms=…, par_files=…)`.",
      ...withGoal(goal),
    ],
  },
  {
    name: "candidate_review_plan",
    description: "Review and label candidates",
    judgesCandidates: true,
    arguments: { run_id: RUN_ID },
    steps: ({ run_id }) => [
      findRuns(run_id),
      "Call `presto_list_candidates(run_id=$run_id)`, and look at every strong one and the best weak ones with `presto_view(run_id=$run_id, candidate_id=…)`.",
      "Check ephemerides with `presto_compare_periods(period_ms=…, par_files=…)`, and an orbit's range of periods with `presto_binary_info(par_file=…)`. " +
      "No match does not make a source new.",
      "Record each judgement with `presto_label_candidate(run_id=$run_id, candidate_id=…, label=…, note=…)`.",
      "Call `presto_generate_report_html(run_ids=…)` for a page that shows your labels, and give its path. " +
      "For a PDF of the pictures, call `presto_compile_candidate_report_pdf(run_ids=…)`.",
    ],
  },
  {
    name: "generate_candidate_report_plan",
    description: "Sum up the evidence in a report",
    judgesCandidates: true,
    arguments: { run_id: RUN_ID },
    steps: ({ run_id }) => [
      findRuns(run_id),
      "Call `presto_generate_report_html(run_ids=…, title=…)`; `presto_export_candidates_csv(run_ids=…)` gives the table alone.",
      "Tell the user what was searched and what was not, the strong candidates with their reasons, any failed run, and where the report is.",
    ],
  },
];
