import type { StoredCandidate } from "../../../candidates/candidate.ts";
import type { RecordedTask } from "../../../runs/commands.ts";
import { ENGINES } from "../index.ts";

/** The other methods run in the server. Older searches name no method. */
const RUN_BY_PRESTO: (string | null)[] = [...ENGINES.presto.methods, null];
const SERIES_NAME = /_DM(\d+\.\d+)(\.dat)?$/;

type Found = Pick<StoredCandidate, "method" | "frequency_hz" | "dm_curve"> & { dm: number | null };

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

/** Those of a search's commands that found one candidate. The built-in engine has none. */
export function ownCommands(candidate: Found, tasks: RecordedTask[]): string[][] {
  if (!RUN_BY_PRESTO.includes(candidate.method)) return [];
  return searchTasks(candidate, tasks).flatMap(({ commands }) => commands.map(({ argv }) => argv));
}
