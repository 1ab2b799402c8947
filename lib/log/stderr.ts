import { toCodedError } from "../errors.ts";

export function writeStderr(text: string): void {
  try {
    const bytes = new TextEncoder().encode(text);
    for (let done = 0; done < bytes.length;) done += Deno.stderr.writeSync(bytes.subarray(done));
  } catch {
    // A client may close our stderr; there is nowhere left to say so.
  }
}

export function banner(title: string, lines: string[]): string {
  const rule = "=".repeat(72);
  return [rule, `presto-mcp: ${title}`, "", ...lines, rule, ""].join("\n");
}

export function problemBanner(title: string, error: unknown): string {
  const { problem, code, steps } = toCodedError(error);
  const remedies = steps.map((step, index) => `  ${index + 1}. ${step}`);
  return banner(title, [`Problem: ${problem}`, `Code:    ${code}`, "", "What to do:", ...remedies]);
}
