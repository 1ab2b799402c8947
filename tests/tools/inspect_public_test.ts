import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { assertNear } from "../support/assertions.ts";
import { viewOf } from "../support/pictures.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { PUBLIC_DATA_DIR, publicDataTest, publicFile } from "../support/tiers.ts";

/** A value as it is printed in the data's description: right to its last digit. */
const about = (text) => ({ about: text });
const par = (frequency, dm, orbitDays) => ({
  frequency_hz: about(frequency),
  dm: dm && about(dm),
  is_binary: orbitDays !== undefined,
  ...orbitDays && { orbital_period_days: about(orbitDays) },
});
const PARKES = {
  ...{ source_name: "J0534+2200", "header.telescope_id": 4, num_channels: 832 },
  ...{ high_channel_mhz: 4030, "header.foff": -4, sample_time_us: 512, num_samples: 4096 },
};
const FRB = { num_channels: 336, high_channel_mhz: 1465, band_order: "descending" };
const M28A = {
  period_s: about("0.00305431527724"),
  period_topo_s: null,
  dm: null,
  reduced_chi2: about("31.374"),
};
const TER5N_SERIES = { period_s: about("0.00866431029516"), reduced_chi2: about("4.635") };
const TER5N = { period_s: about("0.00866430621958"), dm: 238.3, reduced_chi2: about("4.931") };
const TER5A = { period_s: about("0.0115630585025"), dm: 242.342, reduced_chi2: about("1278.441") };
const J1807 = {
  dm: 112.3802,
  mjd_start: about("59313.309837974"),
  low_channel_mhz: 720.78125,
  num_channels: 256,
};
const BREAKS = { num_samples: 16, on_off_pairs: [[0, 14], [15, 15]], dm: 42.42 };
const XRAY = { telescope: "Chandra", num_samples: 16, dm: null };

/** Fields by their path, or the pattern of the refusal. */
const EXPECTED = {
  "cands/1099414416.singlepulse": {
    pulse_count: 13137,
    dm_low: 45,
    dm_high: 69.22,
    max_snr: 34.63,
    "top_pulses.0.dm": 56.72,
    "top_pulses.0.time_s": about("941.6972"),
  },
  "cands/test.cand": {
    cand_count: 295,
    "top_candidates.0.r": 30.15625,
    "top_candidates.1.r": 29484.375,
    "top_candidates.2.r": 69.3125,
  },
  "fil/28.fil": {
    ...FRB,
    sample_time_us: 1266.46875,
    num_samples: 5120,
    telescope: "GMRT",
    mjd_start: about("58682.62"),
  },
  "fil/fake.fil": {
    low_channel_mhz: 1400,
    band_order: "ascending",
    num_channels: 32,
    sample_time_us: 256,
    num_samples: 512,
  },
  "fil/parkes_1bit.fil": { ...PARKES, bits_per_sample: 1 },
  "fil/parkes_2bit.fil": { ...PARKES, bits_per_sample: 2 },
  "fil/parkes_8bit_1.fil": { ...PARKES, bits_per_sample: 8, mjd_start: 58543.330387241345 },
  "fil/parkes_8bit_2.fil": { ...PARKES, mjd_start: 58543.33041151393 },
  "fil/small.fil": { num_samples: 10, num_channels: 336, "header.data_type": 0 },
  "fil/test_16bit.fil": {
    header_bytes: 241,
    num_channels: 128,
    num_samples: 0,
    bits_per_sample: 16,
  },
  "fil/tutorial.fil": {
    num_channels: 64,
    high_channel_mhz: 1510,
    channel_width_mhz: about("1.09"),
    sample_time_us: 320,
    num_samples: 187520,
    ra: null,
    bits_per_sample: 2,
  },
  "fold/J0250+5854.bestprof": {
    period_s: about("23.535319"),
    dm: 47.866,
    reduced_chi2: 129189.576,
  },
  "fold/J1646-2142.bestprof": {
    period_s: about("0.00585347537656615"),
    period_bary_s: null,
    dm: 29.741,
    reduced_chi2: 106.001,
    num_bins: 128,
  },
  "fold/J1646-2142.polycos": {
    first_mid_mjd: about("58678.2083333333"),
    frequency_hz: 170.849389109675,
    span_minutes: 60,
    num_coefficients: 12,
    observing_mhz: 399.805,
  },
  "fold/LOTAAS_1_PFD_Candidate_1.pfd": {
    period_s: about("1.358743"),
    dm: about("35.35"),
    num_bins: 100,
    num_parts: 30,
    num_subbands: 32,
  },
  "fold/M28A_bary_PSR_1824-2452A.pfd": M28A,
  "fold/M28A_bary_PSR_1824-2452A.pfd.bestprof": { ...M28A, sigma: 41.2 },
  "fold/Ter5_080912_bary_DM238.30_ACCEL_Cand_2.pfd": TER5N_SERIES,
  "fold/Ter5_080912_bary_DM238.30_ACCEL_Cand_2.pfd.bestprof": {
    ...TER5N_SERIES,
    dm: null,
    sigma: 10.3,
  },
  "fold/Ter5_080912_short2bits_8.66ms_Cand.pfd": { ...TER5N, num_subbands: 64 },
  "fold/Ter5_080912_short2bits_8.66ms_Cand.pfd.bestprof": { ...TER5N, sigma: 10.9 },
  "fold/Ter5_080912_short2bits_PSR_1748-2446A.pfd": TER5A,
  "fold/Ter5_080912_short2bits_PSR_1748-2446A.pfd.bestprof": { ...TER5A, sigma: 261.2 },
  "fold/Ter5_080912_short2bits_PSR_1748-2446A.pfd.polycos": {
    frequency_hz: 86.481636906023,
    span_minutes: 60,
    num_coefficients: 12,
  },
  "par/0737A_latest.par": par("44.05406911", "48.9144", "0.102251562477"),
  "par/1643-1224.par": par("216.373340849179", "62.4121", "147.0173943"),
  "par/B1937+21.basic.par": par("641.92823333", "71.016633"),
  "par/J0023+0923_ell1_simple.par": par(
    "327.84702059",
    "14.3281",
    (1 / 8.338721549e-5 / 86_400).toFixed(9),
  ),
  "par/J0030+0451.mdc1.par": { ...par("205.53069609", null), time_scale: "TCB" },
  "par/J0437-4715.par": par("173.68794900", "2.6469", "5.741046"),
  "par/J1744-1134.basic.ecliptic.par": /BAD_FILE: "J1744-1134.*position/,
  "par/M28A.par": par("327.40560605", "119.879546"),
  "par/NGC6440E.par": par("61.485476554", "223.9"),
  "par/NGC6440E.tim": { num_toas: 62 },
  "par/PSRJ0030+0451_psrcat.par": { ...par("205.530699274922", "4.333"), time_scale: "TDB" },
  "par/Ter5A.par": par("86.48163691", "242.342", "0.075646115"),
  "par/Ter5N.par": {
    frequency_hz: about("115.38146459"),
    dm: about("238.285555"),
    binary_model: "DD",
  },
  "psrfits/28.fits": {
    ...FRB,
    num_samples: 5523,
    samples_per_row: 789,
    bits_per_sample: 8,
    telescope: "VLA",
  },
  "psrfits/empty.fits": /BAD_FILE: "empty.fits"/,
  "psrfits/parkes_4bit.sf": {
    num_channels: 416,
    channel_width_mhz: 8,
    sample_time_us: 512,
    num_samples: 4096,
    bits_per_sample: 4,
    num_polarisations: 4,
  },
  "psrfits/small.fits": { num_samples: 789, num_channels: 336 },
  "psrfits/test_4pol.fits": {
    num_polarisations: 4,
    num_channels: 512,
    sample_time_us: about("20.48"),
    num_samples: 200,
  },
  "psrfits_fold/B1855+09.L-wide.PUPPI.11y.x.sum.sm": /fold/i,
  "timeseries/1937_DM71.02_zerodm.inf": { dm: 71.02, num_samples: 471040, sample_time_us: 81.92 },
  "timeseries/GBT_J1807-0847.dat": {
    ...J1807,
    num_samples: 131072,
    sample_time_us: 163.84,
    mean: about("445404"),
    std: about("3753"),
  },
  "timeseries/GBT_J1807-0847.fft": { ...J1807, "peaks.0.frequency_hz": about("6.1") },
  "timeseries/GBT_J1807-0847.inf": J1807,
  "timeseries/GBT_J1807-0847.tim": {
    num_samples: 131130,
    bits_per_sample: 32,
    num_channels: 1,
    "header.data_type": 2,
    mean: about("100"),
    std: about("691"),
  },
  "timeseries/M28A_bary.events": { event_count: 405 },
  "timeseries/M28A_bary.inf": { num_samples: 6_700_000_000, name: "M28_bary" },
  "timeseries/fake_presto_radio_breaks.dat": BREAKS,
  "timeseries/fake_presto_radio_breaks.inf": BREAKS,
  "timeseries/fake_presto_xray.dat": XRAY,
  "timeseries/fake_presto_xray.inf": XRAY,
  "zap/47tuc.zaplist": { num_birdies: 104 },
  "zap/Lband.birds": {
    num_birdies: 4,
    "birdies.0.frequency_hz": 28.76,
    "birdies.3.frequency_hz": 120,
  },
  "zap/Lband.zaplist": {
    num_birdies: 3,
    "birdies.0.frequency_hz": 50,
    "birdies.2.frequency_hz": 1000,
  },
};

function assertFields(name, fields, expected) {
  for (const [path, wanted] of Object.entries(expected)) {
    const value = path.split(".").reduce((owner, key) => owner?.[key], fields);
    if (!wanted?.about) assert.deepEqual(value, wanted, `${name}: ${path} is ${value}`);
    else {
      const lastDigit = 10 ** -(wanted.about.split(".")[1]?.length ?? 0);
      assertNear(value, Number(wanted.about), lastDigit, `${name}: ${path}`);
    }
  }
}

publicDataTest("every public file gives its stated values or refusal, under any name", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_DATA_DIR: PUBLIC_DATA_DIR },
  });
  await using renamed = await startServer();
  const names = readdirSync(PUBLIC_DATA_DIR, { recursive: true })
    .filter((name) => name.includes("/") && statSync(publicFile(name)).isFile());
  assert.deepEqual(names.sort(), Object.keys(EXPECTED).sort());
  for (const [file, expected] of Object.entries(EXPECTED)) {
    if (expected instanceof RegExp) {
      assert.match(await server.refusal("inspect_file", { file }), expected);
      continue;
    }
    assertFields(file, (await server.call("inspect_file", { file })).fields, expected);
    if (/\.(dat|fft|cand)$/.test(file)) continue;
    const disguised = { file: await renamed.home.copyPublic(file, "unknown.fft") };
    assertFields(
      `${file} renamed`,
      (await renamed.call("inspect_file", disguised)).fields,
      expected,
    );
  }
});

publicDataTest("real data are drawn with their known values", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_DATA_DIR: PUBLIC_DATA_DIR },
  });
  const views = [
    [
      { file: "fil/28.fil", start_s: 1.9, duration_s: 0.3, dm: 475.284 },
      /peaks at 2\.02[89]\d* s with S\/N 1[5-7]/,
    ],
    [{ file: "fold/Ter5_080912_short2bits_PSR_1748-2446A.pfd" }, /χ² 1278\.441/],
    [{ file: "fold/Ter5_080912_bary_DM238.30_ACCEL_Cand_2.pfd" }, /χ² 4\.635/],
    [{ file: "fold/J1646-2142.bestprof" }, /128 bins/],
    [{ file: "timeseries/GBT_J1807-0847.fft" }, /Highest peaks: 6\.1/],
    [{ file: "timeseries/GBT_J1807-0847.dat" }, /131072 samples/],
    [{ file: "cands/1099414416.singlepulse" }, /34\.63 sigma at DM 56\.72/],
    [{ file: "par/0737A_latest.par" }, /0\.1022516 d/],
  ];
  for (const [args, pattern] of views) assert.match((await viewOf(server, args)).text, pattern);
});
