import { MAX_LIST_BYTES, readBytes } from "../formats/text.ts";
import type { Run } from "../runs/run.ts";

function ghostscript(psName: string, pngName: string, isLandscape: boolean): string[] {
  return [
    ...["gs", "-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-sDEVICE=png16m", "-r120", "-dLastPage=1"],
    ...["-dTextAlphaBits=4", "-dGraphicsAlphaBits=4", `-sOutputFile=${pngName}`],
    ...["-c", `<</Orientation ${isLandscape ? 3 : 0}>> setpagedevice`, "-f", psName],
  ];
}

/** Turns one of PRESTO's landscape plots into a PNG beside it, if the sandbox has Ghostscript. */
export async function convertPostscript(run: Run, psName: string, pngName: string): Promise<void> {
  const { capabilities } = await run.services.sandbox.ready();
  if (!capabilities.programs.includes("gs") || !await run.files.findProduct(psName)) return;
  const argv = ghostscript(psName, pngName, true);
  // The picture is an extra, so a failure does not fail the run.
  await run.batch({ tasks: [{ name: "main", commands: [{ argv }] }] });
}

/** Keeps the first page of any PostScript file as the artifact `pngName`. The run must need gs. */
export async function keepFirstPage(run: Run, hostPath: string, pngName: string): Promise<string> {
  const bytes = await readBytes(hostPath, MAX_LIST_BYTES);
  const head = new TextDecoder().decode(bytes.subarray(0, 2048));
  const isLandscape = /%%Orientation: *Landscape/.test(head);
  await run.exec(ghostscript(await run.files.stage("given.ps", bytes), "page.png", isLandscape));
  return await run.files.keep("page.png", { as: pngName });
}
