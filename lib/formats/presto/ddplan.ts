import { z } from "zod";
import { parseNumber, wordsOf } from "../text.ts";

export const passSchema = z.object({
  low_dm: z.number(),
  dm_step: z.number(),
  dms_per_call: z.int(),
  num_calls: z.int(),
  downsamp: z.int(),
});

/** DDplan.py's table, which has nine columns with subbands and six without. */
export function parseDdplan(stdout: string): z.infer<typeof passSchema>[] {
  const table = stdout.split(/^[ \t]*Low DM.*$/m)[1] ?? "";
  return table.split("\n").flatMap((line) => {
    const cells = wordsOf(line).map((cell) => parseNumber(cell) ?? NaN);
    if (cells.some(Number.isNaN) || (cells.length !== 6 && cells.length !== 9)) return [];
    const [low_dm, , dm_step, downsamp] = cells;
    const [dms_per_call, num_calls] = cells.length === 9 ? [cells[6], cells[7]] : [cells[4], 1];
    return [{ low_dm, dm_step, downsamp, dms_per_call, num_calls }];
  });
}
