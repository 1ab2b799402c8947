const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** The form of every id, be it of a run, a call, a command or a server: it sorts by time. */
export function newTimedId(now: Date = new Date()): string {
  const time = now.toISOString().replace(/[-:]|\.\d+/g, "");
  const random = Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => BASE32[byte % 32]);
  return `${time}-${random.join("")}`;
}
