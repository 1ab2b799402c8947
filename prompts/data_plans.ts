import { call, GOAL, INPUT_FILE, LATER, type Prompt, withGoal } from "./define.ts";

export const DATA_PLANS: Prompt[] = [
  {
    name: "inspect_observation_plan",
    description: "Describe an observation without searching it",
    arguments: { input_file: INPUT_FILE, goal: GOAL },
    steps: ({ input_file, goal }) => [
      `Call ${call("inspect_file", { file: input_file })}. ${
        call("readfile", { input_file })
      } gives PRESTO's own reading.`,
      "Report telescope, source, position, start, length, band, channels, sample time and bits, with any warnings.",
      `Call ${
        call("search", { input_file, dry_run: true })
      } and say what a search would cover and cost. Do not start it.`,
      withGoal(goal),
    ],
  },
  {
    name: "prepare_filterbank_plan",
    description: "Convert, cut or downsample raw data",
    arguments: { input_file: INPUT_FILE, goal: GOAL },
    steps: ({ input_file, goal }) => [
      `Call ${
        call("inspect_file", { file: input_file })
      }. A search reads every form as it is, so convert only for another program or to save space.`,
      `To turn PSRFITS into a filterbank, call ${call("psrfits2fil", { input_file })}.`,
      `To cut a stretch out, call ${
        call("fb_truncate", { input_file: LATER, start_sample: LATER, num_samples: LATER })
      }.`,
      `To add samples up, call ${
        call("downsample_filterbank", { input_file: LATER, factor: LATER })
      }; keep the new sample time well under the narrowest pulse.`,
      `Check the product with ${
        call("inspect_file", { file: LATER })
      }, and give its path as <run_id>/artifacts/<name>.`,
      withGoal(goal),
    ],
  },
  {
    name: "rfi_mitigation_plan",
    description: "Choose among a mask, a zaplist and ignored channels",
    arguments: {
      input_file: INPUT_FILE,
      existing_rfifind_run_id: { description: "An rfifind run of this file" },
    },
    steps: ({ input_file, existing_rfifind_run_id: run_id }) => [
      run_id
        ? `Find the mask with ${call("inspect_artifacts", { run_id })}.`
        : `Make a mask with ${call("rfifind", { input_file })}.`,
      `Look at it with ${
        call("view", { file: LATER })
      }. If it takes most of the data, a bright pulsar may have been masked.`,
      `List bad channels with ${
        call("rfifind_stats", { stats_file: LATER })
      }. Channel 0 is the lowest, so report MHz. ${
        call("weights_to_ignorechan", { weights_file: LATER })
      } gives the list for PRESTO's own programs.`,
      `A mask suits bad channels and bad moments. For steady tones, expand a .birds file with ${
        call("makezaplist", { input_file: LATER })
      }. Zap only what is strongest at zero DM: slow and nearby pulsars show there too.`,
      `Apply them with ${
        call("search", { input_file, mask_file: LATER, zaplist_file: LATER })
      }, and report how much was given up.`,
    ],
  },
  {
    name: "explain_failed_run",
    description: "Find why a run failed, and the one thing to do",
    arguments: { run_id: { description: "The run", required: true } },
    steps: ({ run_id }) => [
      `Call ${call("get_run_manifest", { run_id })} and read error_code, error, hint and warnings.`,
      "If those do not settle it, read the end of the run's stderr and stdout resources.",
      "Name the kind of cause: the input, a parameter, a time, memory or disk limit, the runtime or image, a stop from outside, or a defect.",
      `Check a doubtful input with ${
        call("inspect_file", { file: LATER })
      } and a doubtful set-up with ${call("validate_environment")}.`,
      `Give one action, and quote the line that supports it. A stopped search goes on with ${
        call("search", { resume_run_id: run_id })
      }.`,
    ],
  },
  {
    name: "tool_selection_guide",
    description: "Pick the tools for a task",
    arguments: { task: { description: "What is to be done", required: true } },
    steps: ({ task }) => [
      `The task is ${JSON.stringify(task)}. Pick the fewest tools below that do it, and say why.`,
      `Finding pulsars or bursts: ${call("search")}, then ${call("view")} and ${
        call("list_candidates")
      }.`,
      `What a file holds: ${call("list_data_files")}, ${call("inspect_file")}.`,
      `A known pulsar: ${call("prepfold")}, ${call("get_toas")}, ${call("compare_periods")}, ${
        call("binary_info")
      }.`,
      `A known burst: ${call("waterfaller")}.`,
      `Interference: ${call("rfifind")}, ${call("rfifind_stats")}, ${call("makezaplist")}, ${
        call("zapbirds")
      }.`,
      `Other file forms: ${call("psrfits2fil")}, ${call("fb_truncate")}, ${
        call("downsample_filterbank")
      }.`,
      `Very tight orbits, or many observations together: ${call("search_bin")}, ${
        call("stacksearch")
      }.`,
      `What would have been found: ${call("inject_signal")}, ${call("measure_sensitivity")}.`,
      `Handing results on: ${call("label_candidate")}, ${call("generate_report_html")}, ${
        call("export_candidates_csv")
      }.`,
    ],
  },
];
