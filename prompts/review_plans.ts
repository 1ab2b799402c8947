import { call, GOAL, INPUT_FILE, LATER, type Prompt, type Value, withGoal } from "./define.ts";

const RUN_ID = { description: "A run; the recent ones if absent" };

function findRuns(run_id: Value): string {
  return run_id
    ? `Call ${call("summarize_run", { run_id })}.`
    : `Call ${call("list_runs")}, and pick the runs that belong together.`;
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
    steps: ({ input_file, period_seconds, dm }) => [
      `Make a mask with ${call("rfifind", { input_file })}.`,
      `Call ${
        call("prepfold", { input_file, period_seconds, dm, mask_file: LATER, refine: true })
      }. With an ephemeris, use ${call("prepfold", { input_file, par_file: LATER })}.`,
      `Look at the fold with ${
        call("view", { file: LATER })
      }, and compare the measured period and DM with the given ones.`,
      `For arrival times, fold again without refine and call ${
        call("get_toas", { pfd_file: LATER, gaussian_width: LATER })
      }.`,
    ],
  },
  {
    name: "fold_qc_plan",
    description: "Judge a fold",
    judgesCandidates: true,
    arguments: { pfd_file: { description: "A .pfd", required: true }, goal: GOAL },
    steps: ({ pfd_file, goal }) => [
      `Call ${call("inspect_file", { file: pfd_file })} and ${call("view", { file: pfd_file })}.`,
      "Ask of each panel: is the pulse there throughout, across the band, and best at a DM above zero and at one period?",
      `If a few parts or subbands spoil it, remove them with ${
        call("pfdzap", { pfd_file, zap_commands: LATER })
      } and look again.`,
      `Compare its period with known pulsars by ${
        call("compare_periods", { period_ms: LATER, par_files: LATER })
      }.`,
      withGoal(goal),
    ],
  },
  {
    name: "candidate_review_plan",
    description: "Review and label candidates",
    judgesCandidates: true,
    arguments: { run_id: RUN_ID },
    steps: ({ run_id }) => [
      findRuns(run_id),
      `Call ${
        call("list_candidates", { run_id: run_id ?? LATER })
      }, and look at every strong one and the best weak ones with ${
        call("view", { run_id: run_id ?? LATER, candidate_id: LATER })
      }.`,
      `Check ephemerides with ${
        call("compare_periods", { period_ms: LATER, par_files: LATER })
      }, and an orbit's range of periods with ${
        call("binary_info", { par_file: LATER })
      }. No match does not make a source new.`,
      `Record each judgement with ${
        call("label_candidate", {
          run_id: run_id ?? LATER,
          candidate_id: LATER,
          label: LATER,
          note: LATER,
        })
      }.`,
      `For a PDF of the pictures, call ${
        call("compile_candidate_report_pdf", { run_ids: LATER })
      }.`,
    ],
  },
  {
    name: "generate_candidate_report_plan",
    description: "Sum up the evidence in a report",
    judgesCandidates: true,
    arguments: { run_id: RUN_ID },
    steps: ({ run_id }) => [
      findRuns(run_id),
      `Call ${call("generate_report_html", { run_ids: LATER, title: LATER })}; ${
        call("export_candidates_csv", { run_ids: LATER })
      } gives the table alone.`,
      "Tell the user what was searched and what was not, the strong candidates with their reasons, any failed run, and where the report is.",
    ],
  },
];
