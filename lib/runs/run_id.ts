import { CodedError, quote } from "../errors.ts";

const RUN_ID = /^\d{8}T\d{6}Z-[A-Z2-7]{6}$/;

export { newTimedId as newRunId } from "../log/ids.ts";

export function isRunId(text: string): boolean {
  return RUN_ID.test(text);
}

export function requireRunId(text: string): string {
  if (isRunId(text)) return text;
  throw new CodedError(
    "BAD_RUN_ID",
    `${quote(text)} is no run id, which looks like 20260131T120000Z-ABC234`,
    "Take one from presto_list_runs.",
  );
}
