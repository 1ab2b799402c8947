import { listSome, quote } from "../errors.ts";
import { parseNumber } from "../formats/text.ts";
import { findPrunable, type Prunable, prune } from "../runs/prune.ts";
import type { RunStore } from "../runs/store.ts";
import {
  formatTable,
  parseFlags,
  print,
  printJson,
  printWarnings,
  usageError,
} from "./terminal.ts";

const SIZE_UNITS = { b: 1, k: 1e3, m: 1e6, g: 1e9, t: 1e12 };
const AGE_UNITS = { d: 1, h: 1 / 24, w: 7 };

/** A number with one of the units; with none, the first. */
function parseAmount(
  flag: string,
  text: string | undefined,
  units: Record<string, number>,
): number | undefined {
  if (text === undefined) return undefined;
  const [, digits, unit] = /^([\d.]+) ?([a-z]?)b?$/.exec(text.toLowerCase()) ?? [];
  const amount = (parseNumber(digits) ?? NaN) * units[unit || Object.keys(units)[0]];
  if (amount >= 0) return amount;
  const allowed = Object.keys(units).join(", ");
  throw usageError(`${flag} is ${quote(text)}; give a number and one of the units ${allowed}`);
}

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

function toRow({ runId, tool, bytes, paths }: Prunable): string[] {
  return [runId, tool, megabytes(bytes), listSome(paths)];
}

export async function pruneRuns(args: string[], store: RunStore): Promise<number> {
  const { values } = parseFlags(args, {
    "older-than": { type: "string" },
    "keep-under": { type: "string" },
    yes: { type: "boolean" },
    json: { type: "boolean" },
  }, 0);
  const olderThanDays = parseAmount("--older-than", values["older-than"], AGE_UNITS);
  const keepUnderBytes = parseAmount("--keep-under", values["keep-under"], SIZE_UNITS);
  const hasRule = olderThanDays !== undefined || keepUnderBytes !== undefined;
  if (values.yes && !hasRule) {
    throw usageError("deleting needs --older-than 30d or --keep-under 100G");
  }
  const warnings: string[] = [];
  const found = await findPrunable(
    store,
    hasRule ? { olderThanDays, keepUnderBytes } : { olderThanDays: 0 },
    warnings,
  );
  printWarnings(warnings);
  if (!values.json && found.length > 0) {
    print(formatTable([["Run", "Tool", "Size", "Intermediates"], ...found.map(toRow)]));
  }
  const runs: Prunable[] = [];
  for (const one of found) if (!values.yes || await prune(store, one)) runs.push(one);
  const bytes = runs.reduce((sum, one) => sum + one.bytes, 0);
  if (values.json) {
    printJson({
      deleted: values.yes ?? false,
      bytes,
      runs: runs.map(({ runId, ...rest }) => ({ run_id: runId, ...rest })),
      warnings,
    });
  } else if (values.yes) print(`Freed ${megabytes(bytes)} in ${runs.length} run(s).`);
  else {
    const deleting = hasRule ? "--yes" : "--older-than 0 --yes";
    print(`Nothing was deleted. ${deleting} would free ${megabytes(bytes)}.`);
  }
  return 0;
}
