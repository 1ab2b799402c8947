import { type FileKind, findFileKind } from "../../lib/formats/file_kind.ts";
import {
  accelFields,
  bestprofFields,
  candFields,
  pfdFields,
  profileFields,
} from "./periodic_fields.ts";
import type { Fields, Inspection } from "./inspection.ts";
import { groupsFields, singlepulseFields, spdFields } from "./pulse_fields.ts";
import {
  birdsFields,
  channelsFields,
  maskFields,
  statsFields,
  weightsFields,
} from "./rfi_fields.ts";
import { datFields, fftFields, infFields, rawFields } from "./sample_fields.ts";
import { eventsFields, parFields, polycosFields, toasFields } from "./timing_fields.ts";

function pictureFields({ warnings }: Inspection): Promise<Fields> {
  warnings.push("It is a picture: look at it with presto_view.");
  return Promise.resolve({});
}

const INSPECTORS: Record<FileKind, [format: string, (inspection: Inspection) => Promise<Fields>]> =
  {
    raw: ["raw data", rawFields],
    inf: ["PRESTO .inf", infFields],
    dat: ["PRESTO time series", datFields],
    fft: ["PRESTO FFT", fftFields],
    mask: ["rfifind mask", maskFields],
    stats: ["rfifind statistics", statsFields],
    birds: ["birdie list", birdsFields],
    weights: ["channel weights", weightsFields],
    channels: ["channel list", channelsFields],
    pfd: ["prepfold fold", pfdFields],
    bestprof: ["prepfold profile", bestprofFields],
    profile: ["pulse profile", profileFields],
    accel: ["accelsearch table", accelFields],
    cand: ["accelsearch .cand", candFields],
    singlepulse: ["single-pulse events", singlepulseFields],
    groups: ["single-pulse groups", groupsFields],
    spd: ["single-pulse diagnostic", spdFields],
    par: ["pulsar ephemeris", parFields],
    polycos: ["polycos", polycosFields],
    toas: ["times of arrival", toasFields],
    events: ["event times", eventsFields],
    png: ["PNG image", pictureFields],
    postscript: ["PostScript", pictureFields],
  };

export async function inspect(inspection: Inspection): Promise<{ format: string; fields: Fields }> {
  const { path, name, sizeBytes } = inspection.file;
  const [format, read] = INSPECTORS[await findFileKind(path, name)];
  const fields: Fields = { ...await read(inspection), size_bytes: sizeBytes };
  return { format: String(fields.file_format ?? format), fields };
}
