/** Waits for `promise` to settle, the time to pass or the signal, whichever comes first. */
export async function settlesWithin(
  promise: Promise<unknown>,
  seconds: number,
  signal?: AbortSignal,
): Promise<boolean> {
  if (signal?.aborted) return false;
  const { promise: expiry, resolve } = Promise.withResolvers<boolean>();
  const expire = (): void => resolve(false);
  // Timers overflow at 2^31 ms and would then fire at once.
  const timer = seconds < 2e6 ? setTimeout(expire, seconds * 1000) : undefined;
  signal?.addEventListener("abort", expire);
  try {
    return await Promise.race([promise.then(() => true, () => true), expiry]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", expire);
  }
}

/** Returns early, without throwing, when the signal fires. */
export async function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  await settlesWithin(new Promise(() => {}), seconds, signal);
}

/** The promise's value, unless the signal fires first: then its reason is thrown. */
export async function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  await settlesWithin(promise, Infinity, signal);
  if (signal.aborted) promise.catch(() => {});
  signal.throwIfAborted();
  return await promise;
}
