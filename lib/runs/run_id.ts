import { CodedError, quote } from "../errors.ts";

const RUN_ID = /^\d{8}T\d{6}Z-[A-Z2-7]{6}$/;
const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

export function newRunId(now: Date = new Date()): string {
  const time = now.toISOString().replace(/[-:]|\.\d+/g, "");
  const random = Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => BASE32[byte % 32]);
  return `${time}-${random.join("")}`;
}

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
