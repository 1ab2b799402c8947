// Notes which tools each test ran, for the table that `deno task compatibility` writes.
const recordFile = Deno.env.get("TOOL_RECORD_FILE");
let toolsRun = [];
let lacking;

export function noteToolRun(tool) {
  toolsRun.push(tool);
}

export function noteToolLacking(tool) {
  lacking = tool;
}

/** The tools of a test count only if it passes. A failure is laid to the last that it ran. */
export function recordingTools(test, fn) {
  if (!recordFile) return fn;
  function record(tools, hasPassed) {
    const line = `${JSON.stringify({ test, tools, hasPassed, lacking })}\n`;
    Deno.writeTextFileSync(recordFile, line, { append: true });
  }
  return async (context) => {
    [toolsRun, lacking] = [[], undefined];
    try {
      await fn(context);
    } catch (error) {
      record(toolsRun.slice(-1), false);
      throw error;
    }
    record(toolsRun, true);
  };
}
