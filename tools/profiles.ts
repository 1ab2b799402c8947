import type { Profile } from "../lib/config/variables.ts";

export interface InProfiles {
  /** Besides `all`. A tool in `core` is in every profile. */
  profiles: Exclude<Profile, "all">[];
}

export function isInProfile({ profiles }: InProfiles, profile: Profile): boolean {
  return profile === "all" || profiles.includes(profile) || profiles.includes("core");
}

/** `survey` is a short list for models. These stay callable under it, for the programs that use them. */
export const UNLISTED_IN_SURVEY: string[] = [
  "readfile",
  "get_run_manifest",
  "summarize_run",
  "inspect_artifacts",
  "inject_signal",
  "compare_periods",
];

export function isListed(tool: InProfiles & { name: string }, profile: Profile): boolean {
  return isInProfile(tool, profile) &&
    !(profile === "survey" && UNLISTED_IN_SURVEY.includes(tool.name));
}
