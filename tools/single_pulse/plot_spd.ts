import { z } from "zod";
import type { Spd } from "../../lib/formats/pulses/spd.ts";
import { openEvents, readAllEvents, requireFewEvents } from "../../lib/presto/pulse_events.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, fileList, optional } from "../file_parameters.ts";
import { maybeText, outputPrefix, texts } from "../parameters.ts";
import { ranNatively } from "./rows.ts";

async function openSpd({ path }: InputFile): Promise<Spd> {
  return await (await import("../../lib/formats/pulses/spd.ts")).readSpd(path);
}

export const plotSpd: Tool = defineRunTool({
  name: "plot_spd",
  description: "Save the plot of a .spd burst as a PNG. To see it, use presto_view.",
  profiles: ["single_pulse"],
  needs: null,
  files: {
    input_spd: file(openSpd, ".spd"),
    singlepulse_files: optional(fileList(openEvents, "Adds DM against time", { min: 0 })),
  },
  input: { output_prefix: outputPrefix("spdplot"), just_waterfall: z.boolean().default(false) },
  check: ({ singlepulse_files = [] }) => requireFewEvents(singlepulse_files),
  echoes: ["input_spd"],
  result: { png_file: z.string(), events_png_file: maybeText, notes: texts },
  async run({ input_spd: spd, singlepulse_files = [], output_prefix, just_waterfall }, run) {
    const { drawBurst, drawEvents } = await import("../../lib/report/plots/index.ts");
    const isSynthetic = run.manifest.synthetic;
    const stem = `${output_prefix}_DM${spd.dm.toFixed(1)}_${spd.timeS.toFixed(3)}s`;
    const burst = await drawBurst(spd, { isSynthetic, justWaterfall: just_waterfall });
    const events = singlepulse_files.length > 0 && !just_waterfall
      ? await drawEvents(await readAllEvents(singlepulse_files), {
        isSynthetic,
        lengthS: spd.observationS,
      })
      : null;
    return {
      png_file: await run.files.writeArtifact(`${stem}.png`, burst.png),
      events_png_file: events && await run.files.writeArtifact(`${stem}_events.png`, events.png),
      notes: [ranNatively("plot_spd.py", "fails at import"), burst.summary],
    };
  },
});
