import { join } from "path";
import { readJson } from "../../files.ts";
import { box, Figure } from "../../report/plots/figure.ts";
import { BLUE, MUTED, RED } from "../../report/plots/svg.ts";
import { thresholdText } from "../../report/sections.ts";
import { RecoveryModel } from "../../search/sensitivity/recovery_model.ts";
import { median } from "../../signal/statistics/robust.ts";
import { logChanceOfSigma } from "../../signal/statistics/significance.ts";
import { runDir } from "../runs/record.ts";
import type { RunRecord } from "../runs/record_schema.ts";
import type { PageTable } from "../runs/report.ts";
import type { Workspace } from "../workspace.ts";
import type { Findings } from "./bundle.ts";
import { type Recovery, RECOVERY_FILE, recoverySchema } from "./recovery_adapter.ts";

/** The least S/N that surveys put into the radiometer equation. */
const RADIOMETER_SNR = 8;
const SNR_RANGE: [number, number] = [4, 18];

interface Curve {
  engine: string;
  noise: string;
  periodS: number;
  injections: Recovery;
}

function countsBySnr({ injections }: Curve): { snr: number; found: number; tried: number }[] {
  return [...Map.groupBy(injections, ({ snr }) => snr)].map(([snr, tried]) => (
    { snr, found: tried.filter(({ verdict }) => verdict === "strong").length, tried: tried.length }
  )).sort((a, b) => a.snr - b.snr);
}

async function readCurves(runs: RunRecord[], workspace: Workspace): Promise<Curve[]> {
  const curves = [];
  for (const [variant, own] of Map.groupBy(runs, (run) => run.variant)) {
    const paths = own.map(({ id }) => join(runDir(workspace, id), "adapter", RECOVERY_FILE));
    const all = recoverySchema.parse((await Promise.all(paths.map(readJson))).flat());
    const [engine, noise] = variant.split("-");
    for (const [periodS, injections] of Map.groupBy(all, (one) => one.nominal_period_s)) {
      curves.push({ engine, noise, periodS, injections });
    }
  }
  return curves.sort((a, b) => a.periodS - b.periodS);
}

function curveRow(curve: Curve): unknown[] {
  const model = new RecoveryModel();
  for (const { snr, verdict } of curve.injections) model.add(snr, verdict === "strong");
  // Only the brighter ones: the faint ones that are found are those that noise has lifted.
  const ratios = curve.injections.flatMap(({ snr, found_snr, verdict }) =>
    found_snr && verdict === "strong" && snr >= 1.5 * RADIOMETER_SNR ? [found_snr / snr] : []
  );
  return [
    `${curve.periodS} s`,
    curve.noise,
    curve.engine,
    ...countsBySnr(curve).map(({ found, tried }) => `${found}/${tried}`),
    ...[0.5, 0.9].map((share) => thresholdText(model.threshold(share))),
    ratios.length > 0 ? median(ratios).toFixed(2) : "",
  ];
}

function falseAlarmTable(runs: RunRecord[]): PageTable {
  const metrics = ["searches", "dm_trials", "strong", "weak_or_interference"];
  return {
    heading: "Candidates in noise alone",
    columns: ["Variant", "Searches", "DM trials", "Strong", "Others"],
    rows: [...Map.groupBy(runs, (run) => run.variant)].map(([variant, own]) => [
      variant,
      ...metrics.map((name) => own.reduce((sum, run) => sum + Number(run.metrics[name]), 0)),
    ]),
  };
}

async function drawCurves(curves: Curve[]): Promise<Uint8Array> {
  const figure = new Figure(735, "Share of pulsars recovered as strong", {
    subtitle: "Blue: PRESTO. Orange: built-in. Dashed: an ideal search at the radiometer limit, " +
      `S/N ${RADIOMETER_SNR}.`,
    isSynthetic: true,
  });
  const snrs = Array.from({ length: 57 }, (_, at) => SNR_RANGE[0] + at / 4);
  const tail = (snr: number): number => Math.exp(logChanceOfSigma(Math.abs(snr - RADIOMETER_SNR)));
  const ideal = snrs.map((snr) => snr < RADIOMETER_SNR ? tail(snr) : 1 - tail(snr));
  const periodsS = [...new Set(curves.map(({ periodS }) => periodS))];
  for (const [row, noise] of ["white", "red"].entries()) {
    for (const [column, periodS] of periodsS.entries()) {
      const panel = figure.panel(
        box(85 + 375 * column, 105 + 325 * row, 335, 235),
        { range: SNR_RANGE, label: "S/N by the radiometer equation" },
        { range: [-0.04, 1.04], label: column === 0 ? "Recovered" : undefined },
      ).caption(`${periodS} s, ${noise} noise`).line(snrs, ideal, {
        colour: MUTED,
        isDashed: true,
      });
      for (const curve of curves.filter((one) => one.noise === noise && one.periodS === periodS)) {
        const [colour, radius] = curve.engine === "presto" ? [BLUE, 6] : [RED, 3.5];
        const dots = countsBySnr(curve).map(({ snr, found, tried }) => (
          { x: snr, y: found / tried, radius, colour }
        ));
        panel.line(dots.map(({ x }) => x), dots.map(({ y }) => y), { colour }).dots(dots);
      }
    }
  }
  return (await figure.finish("Recovery curves")).png;
}

export async function concludeRecovery(runs: RunRecord[], workspace: Workspace): Promise<Findings> {
  const passed = (name: string): RunRecord[] =>
    runs.filter((run) => run.case === name && run.status === "passed");
  const curves = await readCurves(passed("recovery"), workspace);
  if (curves.length === 0) return {};
  const levels = countsBySnr(curves[0]).map(({ snr }) => `S/N ${snr}`);
  const recovery = {
    heading: "Pulsars recovered, with 95% intervals",
    columns: ["Period", "Noise", "Engine", ...levels, "50% at", "90% at", "Found/injected S/N"],
    rows: curves.map(curveRow),
  };
  return {
    // Faint ones may be missed, but a search that finds none of the brightest does not work.
    verdicts: curves.map((curve) => countsBySnr(curve).at(-1)!.found > 0 ? "passed" : "failed"),
    tables: [recovery, falseAlarmTable(passed("false_alarms"))],
    pictures: { "recovery.png": await drawCurves(curves) },
  };
}
