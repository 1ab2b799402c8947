import { z } from "zod";
import { CodedError } from "../errors.ts";

/** In `_meta`, since clients check structured content against the schema of a success. */
export const REFUSAL_KEY = "presto-mcp/error";

const refusalSchema = z.object({
  code: z.string(),
  problem: z.string(),
  steps: z.array(z.string()),
});

/** The error with which the server refused a call. A server of 0.1.0 sends only the text. */
export function refusalOf(meta: Record<string, unknown> | undefined, text: string): CodedError {
  const sent = refusalSchema.safeParse(meta?.[REFUSAL_KEY]).data;
  return new CodedError(sent?.code ?? "REFUSED", sent?.problem ?? text, sent?.steps ?? []);
}
