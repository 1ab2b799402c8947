import type { Prompt } from "./define.ts";

export const SURVEY_PLANS: Prompt[] = [
  {
    name: "night_plan",
    description: "Search a folder, and say what to observe next",
    judgesCandidates: true,
    arguments: {
      folder: { description: "In the data folder; all of it if absent", shownIfAbsent: '"."' },
      dm_high: { description: "Highest DM", kind: "number" },
    },
    steps: () => [
      "Call `presto_search_folder(folder=$folder, dm_high=$dm_high)`. Name any file that failed.",
      "Look at each strong source's first detection with `presto_view(run_id=…, candidate_id=…)`.",
      "Ask `presto_lookup_source(ra=…, dec=…)` what is known near each one that has no known_source. If no catalogue was checked, say so.",
      "Call `presto_review_candidates(run_ids=…)`, so that the user can judge them.",
      "List the new sources to observe again, best first, each with its position and error, DM and period. " +
      "Once that is done, `presto_confirm_candidate(run_id=…, candidate_id=…, input_file=…)` tests each.",
    ],
  },
  {
    name: "timing_plan",
    description: "Take a pulsar from its detections to a timing solution",
    arguments: { source_id: { description: "From presto_list_sources", required: true } },
    steps: () => [
      "Find the source in `presto_list_sources`. For each observation of it that is not among its detections, " +
      "call `presto_confirm_candidate(run_id=…, candidate_id=…, input_file=…)`.",
      "Call `presto_fit_orbit(source_id=$source_id)` for a first .par. If aliases fit as well, say when to observe, and stop.",
      "Call `presto_fit_timing(par_file=…, input_files=…)` with all the observations, and look at the residuals with `presto_view(run_id=…)`.",
      "Give the .par only as a timing solution if it is connected. If not, say on which date to observe next.",
    ],
  },
];
