/** A small seeded generator (sfc32), inlined because simulation draws it billions of times. */
export class Random {
  readonly #state = new Int32Array(4);
  #spare: number | null = null;

  constructor(seed: number, stream = 0) {
    this.#state.set([0x9e3779b9, seed % 2 ** 32, stream % 2 ** 32, 1 + Math.floor(seed / 2 ** 32)]);
    for (let round = 0; round < 16; round++) this.uniform();
  }

  /** In [0, 1). */
  uniform(): number {
    const s = this.#state;
    const sum = (s[0] + s[1] + s[3]++) | 0;
    s[0] = s[1] ^ (s[1] >>> 9);
    s[1] = s[2] + (s[2] << 3);
    s[2] = ((s[2] << 21) | (s[2] >>> 11)) + sum;
    return (sum >>> 0) / 2 ** 32;
  }

  gaussian(): number {
    const spare = this.#spare;
    this.#spare = null;
    if (spare !== null) return spare;
    while (true) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const scale = Math.sqrt(-2 * Math.log(square) / square);
      this.#spare = y * scale;
      return x * scale;
    }
  }
}
