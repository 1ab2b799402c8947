import type { StoredCandidate } from "../../../candidates/candidate.ts";
import type { RecordedTask } from "../../../runs/commands.ts";

/** Refining moves a fold's frequency by far less than this share. */
const SAME_FOLD = 0.01;
const SERIES_NAME = /_DM(\d+\.\d+)(\.dat)?$/;

type Found =
  & Pick<StoredCandidate, "method" | "frequency_hz" | "dm_curve" | "evidence_file">
  & { dm: number | null };

function least<T>(items: T[], cost: (item: T) => number): T | undefined {
  return items.filter((item) => cost(item) < Infinity).sort((a, b) => cost(a) - cost(b))[0];
}

/** The task that searched the trial DM at which it was strongest, after the one that made that series. */
function searchTasks({ dm, dm_curve, frequency_hz }: Found, tasks: RecordedTask[]): RecordedTask[] {
  const [trialDm] = least(dm_curve, ([, sigma]) => -sigma) ?? [dm ?? NaN];
  const offers = tasks.filter(({ name }) =>
    frequency_hz === null ? name.startsWith("pulses") : SERIES_NAME.test(name)
  ).flatMap((task) =>
    [task.name, ...task.commands[0].argv].flatMap((word) => {
      const match = SERIES_NAME.exec(word);
      return match ? [{ task, series: word, miss: Math.abs(Number(match[1]) - trialDm) }] : [];
    })
  );
  const best = least(offers, ({ miss }) => miss < 0.01 ? miss : Infinity);
  if (!best) return [];
  const maker = tasks.filter(({ batch, name }) =>
    batch === best.task.batch && best.series.startsWith(`${name}_DM`)
  );
  return [...maker, best.task];
}

function foldTask({ dm, frequency_hz }: Found, tasks: RecordedTask[]): RecordedTask | undefined {
  return least(tasks, ({ commands: [{ argv }] }) => {
    if (argv[0] !== "prepfold") return Infinity;
    const [hz, foldDm] = ["-f", "-dm"].map((flag) => Number(argv[argv.indexOf(flag) + 1]));
    const miss = Math.abs(hz / frequency_hz! - 1);
    return miss < SAME_FOLD ? miss + SAME_FOLD * Math.abs(foldDm - dm!) / (1 + dm!) : Infinity;
  });
}

/** Those of a search's commands that found and folded one candidate. The built-in engine has none. */
export function ownCommands(candidate: Found, tasks: RecordedTask[]): string[][] {
  const fold = candidate.evidence_file?.endsWith(".pfd") && foldTask(candidate, tasks);
  const searched = candidate.method === "fast_folding" ? [] : searchTasks(candidate, tasks);
  return [...searched, ...fold ? [fold] : []]
    .flatMap(({ commands }) => commands.map(({ argv }) => argv));
}
