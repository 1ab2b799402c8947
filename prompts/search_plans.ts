import { INPUT_FILE, type Prompt } from "./define.ts";

const DM_LOW = { description: "Lowest DM", kind: "number" } as const;
const DM_HIGH = { description: "Highest DM", kind: "number" } as const;

const VIEW = "Look at each strong candidate with `presto_view(run_id=…, candidate_id=…)`.";
const VIEW_BURSTS =
  `${VIEW} A burst stands upright across the band, and its S/N peaks at one DM above zero.`;
const VIEW_FOLDS =
  `${VIEW} A pulsar keeps one phase through time and band, and its significance peaks at one DM above zero.`;
const SENSITIVITY =
  "If none is strong, call `presto_measure_sensitivity(run_id=…)` and report how faint a pulsar would have been found.";
const SIDEBANDS =
  "For orbits shorter than the observation, call `presto_prepdata(input_file=$input_file, dm=…)`, " +
  "`presto_realfft(input_file=…)` and `presto_search_bin(fft_file=…, low_hz=…, high_hz=…)`.";
const REPORT = "Show the user the candidates with `presto_review_candidates(run_ids=…)`.";

export const SEARCH_PLANS: Prompt[] = [
  {
    name: "periodic_search_plan",
    description: "Search an observation for pulsars",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      dm_low: DM_LOW,
      dm_high: DM_HIGH,
      zmax: { description: "Largest drift in Fourier bins", kind: "number" },
    },
    steps: () => [
      'Call `presto_search(input_file=$input_file, mode="periodic", dm_low=$dm_low, dm_high=$dm_high, zmax=$zmax)`. ' +
      "It masks, dedisperses, searches, sifts, folds and vets.",
      VIEW_FOLDS,
      "See with `presto_list_sources(run_ids=…)` whether it was found before. Test it on another observation with `presto_confirm_candidate(run_id=…, candidate_id=…, input_file=…)`.",
      SENSITIVITY,
      REPORT,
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
    steps: ({ binary_search }) => [
      'Call `presto_search(input_file=$input_file, mode="periodic", zmax=200, dry_run=true)`, and tell the user the cost. Narrow the DMs if you can.',
      "Run it without dry_run. That reaches orbits over ten times as long as the observation.",
      "For shorter orbits, search again near a likely DM with `presto_search(input_file=$input_file, dm_low=…, dm_high=…, wmax=300, segments=4)`.",
      ...binary_search ? [SIDEBANDS] : [],
      VIEW_FOLDS,
      SENSITIVITY,
      REPORT,
    ],
  },
  {
    name: "single_pulse_search_plan",
    description: "Search an observation for bursts",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      dm_low: DM_LOW,
      dm_high: DM_HIGH,
      threshold: { description: "Least S/N to list", kind: "number" },
    },
    steps: () => [
      'Call `presto_search(input_file=$input_file, mode="single_pulse", dm_low=$dm_low, dm_high=$dm_high)`. ' +
      "It masks, dedisperses, searches, groups and vets.",
      "List the candidates with `presto_list_candidates(run_id=…, min_snr=$threshold)`.",
      VIEW_BURSTS,
      "`presto_list_sources(run_ids=…)` joins bursts at one DM into a repeating source, with its period if their times give one.",
      REPORT,
    ],
  },
  {
    name: "single_pulse_full_plan",
    description: "Search for bursts one program at a time",
    judgesCandidates: true,
    arguments: {
      input_file: INPUT_FILE,
      dm_low: { ...DM_LOW, shownIfAbsent: "0" },
      dm_high: { ...DM_HIGH, shownIfAbsent: "1000" },
    },
    steps: () => [
      '`presto_search(input_file=$input_file, mode="single_pulse", dm_low=$dm_low, dm_high=$dm_high)` does all of this in one call. ' +
      "Go on only if the user wants each step's files.",
      "Call `presto_rfifind(input_file=$input_file)`, and judge the mask with `presto_rfifind_stats(stats_file=…)`.",
      "Call `presto_ddplan(input_file=$input_file, dm_low=$dm_low, dm_high=$dm_high)`.",
      "For each pass call `presto_prepsubband(input_file=$input_file, mask_file=…, dm_low=…, dm_step=…, num_dms=…, num_subbands=…, downsample=…)`.",
      "Call `presto_single_pulse_search(input_files=…)`, and group its events with `presto_rrattrap(singlepulse_files=…, inf_file=…)`.",
      "Call `presto_make_spd(raw_file=$input_file, groups_file=…, singlepulse_files=…)`, and look at each product with `presto_view(file=…)`.",
    ],
  },
];
