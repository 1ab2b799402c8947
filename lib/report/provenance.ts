import type { RecordedTask } from "../runs/commands.ts";
import type { Manifest } from "../runs/manifest.ts";
import { figures } from "./plots/numbers.ts";
import { type Fact, facts } from "./wording.ts";

const LISTED_INPUTS = 8;
const MAX_ARGUMENT_CHARACTERS = 2000;

function argumentsText(manifest: Manifest): string {
  const text = Object.entries(manifest.arguments ?? manifest.inputs)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(", ");
  return text.length > MAX_ARGUMENT_CHARACTERS
    ? `${text.slice(0, MAX_ARGUMENT_CHARACTERS)}…`
    : text;
}

export function provenanceFacts(manifest: Manifest): Fact[] {
  const inputs = manifest.input_files;
  return facts([
    ["Started", manifest.started_at],
    ["Took", manifest.duration_s && `${figures(manifest.duration_s, 3)} s`],
    ...inputs.slice(0, LISTED_INPUTS).map(({ given, sha256 }): [string, string] => [
      "Input",
      sha256 ? `${given} (SHA-256 ${sha256})` : given,
    ]),
    [
      "Further inputs",
      inputs.length > LISTED_INPUTS && `${inputs.length - LISTED_INPUTS}, in its manifest`,
    ],
    ["Arguments", argumentsText(manifest)],
    ["Runtime", manifest.runtime],
    ["Image", manifest.image],
    ["Image id", manifest.image_id],
    ["Image digest", manifest.image_digest],
    ["PRESTO", manifest.presto_version],
    ["presto-mcp", manifest.server_version],
    ["Error", manifest.error],
  ]);
}

/** As it could be pasted into a shell. */
export function shellLine(argv: string[]): string {
  const quoted = (word: string): string =>
    /^[\w+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return argv.map(quoted).join(" ");
}

/** A run of the Python server kept no plans, and only one command. */
export function commandLines({ commands, presto_argv }: Manifest, tasks: RecordedTask[]): string[] {
  const planned = tasks.flatMap((task) => task.commands.map(({ argv }) => argv));
  const all = [planned, commands].find((list) => list.length > 0) ?? [presto_argv];
  return all.filter((argv) => argv.length > 0).map(shellLine);
}
