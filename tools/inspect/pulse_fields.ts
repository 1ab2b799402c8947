import { extent, readGroups } from "../../lib/formats/pulses/pulse_groups.ts";
import { readSinglepulse } from "../../lib/formats/pulses/singlepulse.ts";
import { readSpd } from "../../lib/formats/pulses/spd.ts";
import { tidy } from "../header_fields.ts";
import { groupRow, pulseRow } from "../single_pulse/rows.ts";
import { type Fields, type Inspection, LISTED } from "./inspection.ts";

export async function singlepulseFields({ file, warnings }: Inspection): Promise<Fields> {
  const { events, unmeasuredCount } = await readSinglepulse(file.path);
  if (unmeasuredCount > 0) {
    warnings.push(`${unmeasuredCount} events without a finite sigma were left out.`);
  }
  const [[lowDm, highDm], [firstS, lastS]] = [extent(events, "dm"), extent(events, "timeS")];
  const brightest = events.sort((a, b) => b.sigma - a.sigma).slice(0, LISTED);
  return {
    pulse_count: events.length,
    max_snr: brightest[0]?.sigma ?? null,
    dm_low: lowDm ?? null,
    dm_high: highDm ?? null,
    first_time_s: firstS ?? null,
    last_time_s: lastS ?? null,
    top_pulses: brightest.map(pulseRow),
  };
}

export async function groupsFields({ file }: Inspection): Promise<Fields> {
  const groups = await readGroups(file.path);
  return { num_groups: groups.length, top_groups: groups.slice(0, LISTED).map(groupRow) };
}

export async function spdFields({ file }: Inspection): Promise<Fields> {
  const spd = await readSpd(file.path);
  const { rows, subbandMhz, binS } = spd.dedispersed;
  return {
    dm: spd.dm,
    time_s: spd.timeS,
    width_s: tidy(spd.widthS, 6),
    snr: spd.sigma,
    rank: spd.rank,
    pulse_count: spd.events.length,
    data_file: spd.dataFile,
    source_name: spd.sourceName || null,
    telescope: spd.telescope,
    ra: spd.ra,
    dec: spd.dec,
    mjd_start: spd.startMjd,
    num_subbands: rows.length,
    low_subband_mhz: subbandMhz.at(-1),
    high_subband_mhz: subbandMhz[0],
    num_bins: rows[0].length,
    bin_s: tidy(binS),
  };
}
