import type { Run } from "../runs/run.ts";

/** Turns one of PRESTO's landscape plots into a PNG beside it, if the sandbox has Ghostscript. */
export async function convertPostscript(run: Run, psName: string, pngName: string): Promise<void> {
  const { capabilities } = await run.services.sandbox.ready();
  if (!capabilities.programs.includes("gs") || !await run.files.findProduct(psName)) return;
  const argv = [
    ...["gs", "-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-sDEVICE=png16m", "-r120"],
    ...["-dTextAlphaBits=4", "-dGraphicsAlphaBits=4", `-sOutputFile=${pngName}`],
    ...["-c", "<</Orientation 3>> setpagedevice", "-f", psName],
  ];
  // The picture is an extra, so a failure does not fail the run.
  await run.batch({ tasks: [{ name: "main", commands: [{ argv }] }] });
}
