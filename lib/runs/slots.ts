/** First come, first served places; one that waits can leave the queue. */
export class Slots {
  readonly #waiting = new Set<() => void>();

  constructor(private free: number) {}

  async take(signal?: AbortSignal): Promise<Disposable> {
    signal?.throwIfAborted();
    if (this.free > 0) this.free--;
    else await this.#queue(signal);
    return { [Symbol.dispose]: () => this.#release() };
  }

  #queue(signal?: AbortSignal): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    this.#waiting.add(resolve);
    signal?.addEventListener("abort", () => this.#waiting.delete(resolve) && reject(signal.reason));
    return promise;
  }

  #release(): void {
    const [next] = this.#waiting;
    if (!next) return void this.free++;
    this.#waiting.delete(next);
    next();
  }
}
