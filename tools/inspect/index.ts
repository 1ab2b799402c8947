import type { Tool } from "../define.ts";
import { inspectFile } from "./inspect_file.ts";
import { savePicture, view } from "./view.ts";

export const INSPECT_TOOLS: Tool[] = [inspectFile, view, savePicture];
