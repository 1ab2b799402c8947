import { GOAL, INPUT_FILE, type Prompt, withGoal } from "./define.ts";

export const DATA_PLANS: Prompt[] = [
  {
    name: "inspect_observation_plan",
    description: "Describe an observation without searching it",
    arguments: { input_file: INPUT_FILE, goal: GOAL },
    steps: ({ goal }) => [
      "Call `presto_inspect_file(file=$input_file)`.",
      "Report telescope, source, position, start, length, band, channels, sample time and bits, with any warnings.",
      "Call `presto_search(input_file=$input_file, dry_run=true)` and say what a search would cover and cost. Do not start it.",
      ...withGoal(goal),
    ],
  },
  {
    name: "prepare_filterbank_plan",
    description: "Convert, cut or downsample raw data",
    arguments: { input_file: INPUT_FILE, goal: GOAL },
    steps: ({ goal }) => [
      "Call `presto_inspect_file(file=$input_file)`. A search reads every form as it is, so convert only for another program or to save space.",
      "To turn PSRFITS into a filterbank, call `presto_psrfits2fil(input_file=$input_file)`.",
      "To cut a stretch out, call `presto_fb_truncate(input_file=…, start_sample=…, num_samples=…)`.",
      "To add samples up, call `presto_downsample_filterbank(input_file=…, factor=…)`; keep the new sample time well under the narrowest pulse.",
      "Check the product with `presto_inspect_file(file=…)`, and give its path as <run_id>/artifacts/<name>.",
      ...withGoal(goal),
    ],
  },
  {
    name: "rfi_mitigation_plan",
    description: "Choose among a mask, a zaplist and ignored channels",
    arguments: {
      input_file: INPUT_FILE,
      existing_rfifind_run_id: { description: "An rfifind run of this file" },
    },
    steps: ({ existing_rfifind_run_id }) => [
      existing_rfifind_run_id
        ? "Find the mask with `presto_inspect_artifacts(run_id=$existing_rfifind_run_id)`."
        : "Make a mask with `presto_rfifind(input_file=$input_file)`.",
      "Look at it with `presto_view(file=…)`. If it takes most of the data, a bright pulsar may have been masked.",
      "List bad channels with `presto_rfifind_stats(stats_file=…)`. Channel 0 is the lowest, so report MHz. " +
      "`presto_weights_to_ignorechan(weights_file=…)` gives the list for PRESTO's own programs.",
      "A mask suits bad channels and bad moments. For steady tones, expand a .birds file with `presto_makezaplist(input_file=…)`. " +
      "Zap only what is strongest at zero DM: slow and nearby pulsars show there too.",
      "Apply them with `presto_search(input_file=$input_file, mask_file=…, zaplist_file=…)`, and report how much was given up.",
    ],
  },
  {
    name: "explain_failed_run",
    description: "Find why a run failed, and the one thing to do",
    arguments: { run_id: { description: "The run", required: true } },
    steps: () => [
      "Call `presto_get_run_manifest(run_id=$run_id)` and read error_code, error, hint and warnings.",
      "If those do not settle it, read the end of the run's stderr and stdout resources.",
      "Name the kind of cause: the input, a parameter, a time, memory or disk limit, the runtime or image, a stop from outside, or a defect.",
      "Check a doubtful input with `presto_inspect_file(file=…)` and a doubtful set-up with `presto_validate_environment`.",
      "Give one action, and quote the line that supports it. A stopped search goes on with `presto_search(resume_run_id=$run_id)`.",
    ],
  },
  {
    name: "tool_selection_guide",
    description: "Pick the tools for a task",
    arguments: { task: { description: "What is to be done", required: true } },
    steps: () => [
      "The task is $task. Pick the fewest tools below that do it, and say why.",
      "Finding pulsars or bursts: `presto_search_folder`, or `presto_search` for one file; then `presto_view` and `presto_list_sources`.",
      "Following one up: `presto_lookup_source`, `presto_confirm_candidate`, `presto_fit_orbit`, `presto_fit_timing`.",
      "What a file holds: `presto_list_data_files`, `presto_inspect_file`.",
      "A known pulsar: `presto_prepfold`, `presto_get_toas`, `presto_compare_periods`, `presto_binary_info`.",
      "A known burst: `presto_waterfaller`.",
      "Interference: `presto_rfifind`, `presto_rfifind_stats`, `presto_makezaplist`, `presto_zapbirds`.",
      "Other file forms: `presto_psrfits2fil`, `presto_fb_truncate`, `presto_downsample_filterbank`.",
      "Very tight orbits, or many observations together: `presto_search_bin`, `presto_stacksearch`.",
      "What would have been found: `presto_inject_signal`, `presto_measure_sensitivity`.",
      "Judging and handing on: `presto_review_candidates`, `presto_label_candidate`, `presto_import_labels`, `presto_generate_report_html`, `presto_export_candidates_csv`.",
    ],
  },
];
