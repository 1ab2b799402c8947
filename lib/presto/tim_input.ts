import { quote } from "../errors.ts";
import { badFile } from "../formats/text.ts";
import { readTim } from "../formats/timing/arrival_times.ts";
import type { ArrivalTime } from "../formats/timing/toa_line.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";

export interface TimInput {
  toas: ArrivalTime[];
  warnings: string[];
}

/** Each file counts its jumps from 1, so they are numbered anew. */
export function mergeTims(tims: TimInput[]): TimInput {
  let numJumps = 0;
  const toas = tims.flatMap(({ toas }) => {
    const before = numJumps;
    numJumps += toas.reduce((most, { jump }) => Math.max(most, jump), 0);
    return toas.map((toa) => ({ ...toa, jump: toa.jump && before + toa.jump }));
  });
  return { toas, warnings: tims.flatMap(({ warnings }) => warnings) };
}

/** A .tim with all that it includes. */
export async function openTim(
  file: InputFile,
  guard: PathGuard,
  opened: Set<string> = new Set(),
): Promise<TimInput> {
  if (opened.has(file.path)) throw badFile(file.name, "is included twice", "Remove one INCLUDE.");
  opened.add(file.path);
  const tim = await readTim(file.path);
  const own = { ...tim };
  const parts: TimInput[] = [own];
  for (const { name, jump } of tim.includes) {
    const included = await guard.sibling(file, () => name);
    if (!included) {
      const remedy = "Put it there, or remove the line. Its path counts from the including file.";
      throw badFile(file.name, `includes ${quote(name)}, which is not there`, remedy);
    }
    const { toas, warnings } = await openTim(included, guard, opened);
    const isEnclosed = (toa: ArrivalTime): boolean => jump > 0 && !toa.jump;
    own.toas = own.toas.concat(toas.filter(isEnclosed).map((toa) => ({ ...toa, jump })));
    parts.push({ toas: toas.filter((toa) => !isEnclosed(toa)), warnings });
  }
  return mergeTims(parts);
}
