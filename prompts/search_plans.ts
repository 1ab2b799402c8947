import { call, DM_RANGE, INPUT_FILE, LATER, type Prompt } from "./define.ts";

const VIEW_BURSTS = `Look at each strong candidate with ${
  call("view", { run_id: LATER, candidate_id: LATER })
}. A burst stands upright across the band, and its S/N peaks at one DM above zero.`;
const VIEW_FOLDS = `Look at each strong candidate with ${
  call("view", { run_id: LATER, candidate_id: LATER })
}. A pulsar keeps one phase through time and band, and its significance peaks at one DM above zero.`;
const SENSITIVITY = `If none is strong, call ${
  call("measure_sensitivity", { run_id: LATER })
} and report how faint a pulsar would have been found.`;

export const SEARCH_PLANS: Prompt[] = [
  {
    name: "periodic_search_plan",
    description: "Search an observation for pulsars",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      ...DM_RANGE,
      zmax: { description: "Largest drift in Fourier bins", kind: "number" },
    },
    steps: ({ input_file, dm_low, dm_high, zmax }) => [
      `Call ${
        call("search", { input_file, mode: "periodic", dm_low, dm_high, zmax })
      }. It masks, dedisperses, searches, sifts, folds and vets.`,
      VIEW_FOLDS,
      `To time one, fold it with ${
        call("prepfold", { input_file, period_seconds: LATER, dm: LATER })
      } and call ${call("get_toas", { pfd_file: LATER, gaussian_width: LATER })}.`,
      SENSITIVITY,
    ],
  },
  {
    name: "periodic_advanced_search_plan",
    description: "Search deeply for pulsars, also in tight orbits",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      binary_search: { description: "Add the sideband search", kind: "boolean" },
    },
    steps: ({ input_file, binary_search }) => [
      `Call ${
        call("search", { input_file, mode: "periodic", zmax: 200, dry_run: true })
      }, and tell the user the cost. Narrow the DMs if you can.`,
      "Run it without dry_run. That reaches orbits over ten times as long as the observation.",
      `For shorter orbits, search again near a likely DM with ${
        call("search", { input_file, dm_low: LATER, dm_high: LATER, wmax: 300, segments: 4 })
      }.`,
      binary_search
        ? `For orbits shorter than the observation, call ${
          call("prepdata", { input_file, dm: LATER })
        }, ${call("realfft", { input_file: LATER })} and ${
          call("search_bin", { fft_file: LATER, low_hz: LATER, high_hz: LATER })
        }.`
        : "",
      VIEW_FOLDS,
      SENSITIVITY,
    ],
  },
  {
    name: "single_pulse_search_plan",
    description: "Search an observation for bursts",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      ...DM_RANGE,
      threshold: { description: "Least S/N to list", kind: "number" },
    },
    steps: ({ input_file, dm_low, dm_high, threshold }) => [
      `Call ${
        call("search", { input_file, mode: "single_pulse", dm_low, dm_high })
      }. It masks, dedisperses, searches, groups and vets.`,
      `List the candidates with ${call("list_candidates", { run_id: LATER, min_snr: threshold })}.`,
      VIEW_BURSTS,
      "Several bursts at one DM may be a pulsar or a repeater: say so, and suggest a periodic search.",
    ],
  },
  {
    name: "single_pulse_full_plan",
    description: "Search for bursts one program at a time",
    judgesCandidates: true,
    arguments: { input_file: INPUT_FILE, ...DM_RANGE },
    steps: ({ input_file, dm_low = 0, dm_high = 1000 }) => [
      `${
        call("search", { input_file, mode: "single_pulse", dm_low, dm_high })
      } does all of this in one call. Go on only if the user wants each step's files.`,
      `Call ${call("rfifind", { input_file })}, and judge the mask with ${
        call("rfifind_stats", { stats_file: LATER })
      }.`,
      `Call ${call("ddplan", { input_file, dm_low, dm_high })}.`,
      `For each pass call ${
        call("prepsubband", {
          input_file,
          mask_file: LATER,
          dm_low: LATER,
          dm_step: LATER,
          num_dms: LATER,
          num_subbands: LATER,
          downsample: LATER,
        })
      }.`,
      `Call ${call("single_pulse_search", { input_files: LATER })}, and group its events with ${
        call("rrattrap", { singlepulse_files: LATER, inf_file: LATER })
      }.`,
      `Call ${
        call("make_spd", { raw_file: input_file, groups_file: LATER, singlepulse_files: LATER })
      }, and look at each product with ${call("view", { file: LATER })}.`,
    ],
  },
];
