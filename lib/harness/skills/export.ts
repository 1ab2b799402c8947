import { dirname, join } from "path";
import { requireEmptyFolder } from "../terms.ts";
import init from "./echo-init.md" with { type: "text" };
import lab from "./echo-lab.md" with { type: "text" };
import workbench from "./echo-workbench.md" with { type: "text" };
import protocol from "./protocol.md" with { type: "text" };

const FILES = {
  "echo-init/SKILL.md": init,
  "echo-lab/SKILL.md": lab,
  "echo-workbench/SKILL.md": workbench,
  "references/protocol.md": protocol,
};

export async function exportSkills(folder: string): Promise<string[]> {
  await requireEmptyFolder(folder);
  for (const [path, text] of Object.entries(FILES)) {
    await Deno.mkdir(dirname(join(folder, path)), { recursive: true });
    await Deno.writeTextFile(join(folder, path), text);
  }
  return Object.keys(FILES);
}
