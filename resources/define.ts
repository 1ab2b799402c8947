import type { Jobs } from "../lib/runs/jobs.ts";
import type { Services } from "../lib/runs/services.ts";

export type Content = { mimeType: string; text: string } | { mimeType: string; bytes: Uint8Array };

export interface ResourceContext extends Services {
  jobs: Jobs;
  servedTools: { name: string }[];
}

export interface Resource {
  /** A template if it has `{parts}`. */
  uri: string;
  name: string;
  description: string;
  /** Absent where it depends on the file. */
  mimeType?: string;
  read(parts: Record<string, string>, context: ResourceContext): Promise<Content>;
}

export const JSON_TYPE = "application/json";

export function jsonContent(value: unknown): Content {
  return { mimeType: JSON_TYPE, text: JSON.stringify(value, null, 2) };
}

/** The parts of `uri`, decoded, if it fits the resource; otherwise null. */
export function matchUri(resource: Resource, uri: string): Record<string, string> | null {
  const match = new RegExp(`^${resource.uri.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(uri);
  const decode = (text: string): string => {
    try {
      return decodeURIComponent(text);
    } catch {
      // The Python server did not percent-code names, so a bare % may be part of one.
      return text;
    }
  };
  return match &&
    Object.fromEntries(
      Object.entries(match.groups ?? {}).map(([name, text]) => [name, decode(text)]),
    );
}
