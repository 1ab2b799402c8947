const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT", "SIGBREAK"]
  : ["SIGINT", "SIGTERM", "SIGHUP"];

/** From here on these signals no longer end the process, which must clean up and end itself. */
export function listenForInterruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of STOP_SIGNALS) Deno.addSignalListener(signal, () => controller.abort());
  return controller.signal;
}
