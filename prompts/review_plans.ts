import { GOAL, INPUT_FILE, type Prompt, type Value, withGoal } from "./define.ts";

const RUN_ID = { description: "A run; the recent ones if absent", shownIfAbsent: "…" };

function findRuns(run_id: Value): string {
  return run_id
    ? "Call `presto_list_sources(run_ids=$run_id)`; for a run that is no search, `presto_wait_for_run(run_id=$run_id)` gives its result."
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
      "To time it, give an ephemeris and all its observations to `presto_fit_timing(par_file=…, input_files=…)`.",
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
      "Call `presto_list_candidates(run_id=$run_id)` for a search. Look at every strong one and the best weak ones with `presto_view(run_id=…, candidate_id=…)`.",
      "Ask `presto_lookup_source(period_s=…, dm=…)` whether one is known. No match does not make a source new.",
      "Record your judgement of each with `presto_label_candidate(run_id=…, candidate_id=…, label=…, note=…)`.",
      "Call `presto_review_candidates(run_ids=…)`, so that the user can give theirs, and say where the two differ.",
      "When they have done, `presto_generate_report_html(run_ids=…)` writes a page with all the labels.",
    ],
  },
  {
    name: "generate_candidate_report_plan",
    description: "Sum up the evidence in a report",
    judgesCandidates: true,
    arguments: { run_id: RUN_ID },
    steps: ({ run_id }) => [
      findRuns(run_id),
      "Call `presto_generate_report_html(run_ids=…, title=…)`; candidates.csv is beside the page.",
      "Tell the user what was searched and what was not, the strong candidates with their reasons, any failed run, and where the report is.",
    ],
  },
];
