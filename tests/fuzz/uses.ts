// The calls that work something out from a file, beyond showing it.
const events = { singlepulse_files: ["series.singlepulse"] };
const bursts = ["make_spd", { ...events, raw_file: "a.fil", groups_file: "groups.txt" }];
const grouping = ["rrattrap", { ...events, inf_file: "series.inf", min_group: 1 }];
const plan = (input_file) => ["search", { input_file, dry_run: true }];
const waterfall = (
  input_file,
  more,
) => ["waterfaller", { input_file, start_s: 0.1, duration_s: 0.3, dm: 5, ...more }];
const sum = (file) => ["sum_profiles", { profile_files: [file] }];
const channelStats = ["rfifind_stats", { stats_file: "a.stats" }];
const orbit = (par_file) => ["binary_info", { par_file, inf_file: "series.inf" }];

const ofRawData = (input_file) => [
  plan(input_file),
  waterfall(input_file),
  ["fb_truncate", { input_file, start_sample: 8, num_samples: 600 }],
  ["downsample_filterbank", { input_file, factor: 4 }],
  ...input_file.endsWith(".fits") ? [["psrfits2fil", { input_file, eight_bit: true }]] : [],
];
const ofPar = (file) => [orbit(file), ["compare_periods", { period_ms: 5, par_files: [file] }]];

export const USES = {
  "a.fil": [...ofRawData("a.fil"), bursts],
  "unusual.fil": ofRawData("unusual.fil"),
  "a.fits": ofRawData("a.fits"),
  "unusual.fits": ofRawData("unusual.fits"),
  "series.inf": [plan("series.dat"), grouping, bursts, orbit("a.par")],
  "series.singlepulse": [grouping],
  "groups.txt": [bursts],
  "a.mask": [
    channelStats,
    waterfall("a.fil", { mask_file: "a.mask" }),
    ["weights_to_ignorechan", { weights_file: "a.mask" }],
  ],
  "a.stats": [channelStats],
  "a.pfd": [sum("a.pfd"), ["pfdzap", { pfd_file: "a.pfd", zap_commands: ["1"] }]],
  "series.bestprof": [sum("series.bestprof")],
  "a.prof": [sum("a.prof")],
  "a.par": ofPar("a.par"),
  "ell1.par": ofPar("ell1.par"),
  "a.birds": [["makezaplist", { input_file: "a.birds" }]],
};
