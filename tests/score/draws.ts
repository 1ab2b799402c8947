import { Random } from "../../lib/signal/statistics/random.ts";

/** Each part of a sky draws from a stream of its own, so leaving one out changes no other. */
export class Draws extends Random {
  constructor(seed, part) {
    super(seed, [...part].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0));
  }

  between(low, high) {
    return low + (high - low) * this.uniform();
  }

  logBetween(low, high) {
    return low * (high / low) ** this.uniform();
  }

  /** Both ends included. */
  whole(low, high) {
    return Math.floor(this.between(low, high + 1));
  }

  oneOf(choices) {
    return choices[this.whole(0, choices.length - 1)];
  }

  /** The first and last of neighbouring channels that make up about this share of the band. */
  channels({ numChannels }, share) {
    const count = Math.max(1, Math.round(share * numChannels));
    const first = this.whole(0, numChannels - count);
    return [first, first + count - 1];
  }

  /** Times at random, this far apart on average. */
  times(lengthS, meanGapS) {
    const times = [];
    for (let timeS = 0; (timeS -= meanGapS * Math.log(1 - this.uniform())) < lengthS;) {
      times.push(timeS);
    }
    return times;
  }
}

export const lengthOf = ({ numSamples, sampleTimeS }) => numSamples * sampleTimeS;
