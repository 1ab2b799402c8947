import { join } from "path";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { referenceDocs } from "./reference_docs.ts";

for (const [path, content] of Object.entries(referenceDocs())) {
  await Deno.writeTextFile(join(CHECKOUT_DIR, path), content);
}
