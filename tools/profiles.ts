import type { Profile } from "../lib/config/variables.ts";

export interface InProfiles {
  /** Besides `all`. A tool in `core` is in every profile. */
  profiles: Exclude<Profile, "all">[];
}

export function isInProfile({ profiles }: InProfiles, profile: Profile): boolean {
  return profile === "all" || profiles.includes(profile) || profiles.includes("core");
}
