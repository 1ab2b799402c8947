import type { BundleFolder } from "./bundle/folder.ts";
import type { Policy } from "./bundle/policy.ts";
import type { Findings } from "./findings/findings.ts";

/** A published image, with its paths within the bundle. */
export interface Picture {
  path: string;
  thumbnail: string | null;
  caption: string;
  candidateId: string | null;
}

/** A report while it is being written. */
export interface Report {
  title: string;
  inputFile: string | null;
  policy: Policy;
  findings: Findings;
  bundle: BundleFolder;
  pictures: Picture[];
  /** Told between pictures, which take most of the time. */
  onProgress(stage: string, done: number, total: number): void;
}
