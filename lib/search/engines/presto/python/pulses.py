"""Runs single_pulse_search.py on many series in one interpreter, which is slow to start.

pulses.py SIGMA REAL_SAMPLES FACTOR:WIDTH_S,... STEM...

Each series is searched once per factor, averaged by it, into STEM_xFACTOR.singlepulse. A series
that fails leaves the cause in STEM.pulses-error.
"""

import os
import runpy
import shutil
import sys
import types

import numpy as np
from series import write_inf

CHUNK_SAMPLES = 8000
TREND_SAMPLES = 1000
# The trend of a whole series, in doubles, would take four times its memory.
STRETCH_SAMPLES = 2**16


def remove_trend(samples):
    """By medians: PRESTO's own straight lines tilt under a bright burst, and so hide it."""
    blocks = np.array_split(samples, max(1, len(samples) // TREND_SAMPLES))
    ends = np.cumsum([len(block) for block in blocks])
    middles = ends - [len(block) / 2 for block in blocks]
    levels = [np.partition(block, len(block) // 2)[len(block) // 2] for block in blocks]
    # np.interp holds the end values, so the first and the last slope are carried outwards.
    if len(blocks) > 1:
        middles = [2 * middles[0] - middles[1], *middles, 2 * middles[-1] - middles[-2]]
        levels = [2 * levels[0] - levels[1], *levels, 2 * levels[-1] - levels[-2]]
    middles, levels = np.array(middles), np.array(levels, np.float64)
    for first in range(0, len(samples), STRETCH_SAMPLES):
        stretch = samples[first : first + STRETCH_SAMPLES]
        stretch -= np.interp(np.arange(first, first + len(stretch)), middles, levels)
    return samples


def extend(samples, random):
    """PRESTO searches whole chunks only, and fails with fewer than two."""
    length = max(2, -(-len(samples) // CHUNK_SAMPLES)) * CHUNK_SAMPLES
    end = samples[-1000:]
    low, level, high = np.percentile(end, [15.87, 50, 84.13])
    filler = random.normal(level, (high - low) / 2 or end.std(), length - len(samples))
    return np.concatenate([samples, filler.astype(np.float32)])


def search(presto_main, stem, sigma, real_samples, levels):
    random = np.random.RandomState(0)
    samples = np.fromfile(stem + ".dat", np.float32, real_samples)
    if not np.isfinite(samples).all() or samples.min() == samples.max():
        raise ValueError("the series is constant, or holds values that are not numbers")
    samples -= samples.mean(dtype=np.float64).astype(np.float32)
    for factor, width_s in levels:
        name, factor = "{}_x{}".format(stem, factor), int(factor)
        averaged = samples[: len(samples) // factor * factor].reshape(-1, factor).mean(axis=1)
        extended = extend(remove_trend(averaged), random)
        extended.tofile(name + ".dat")
        write_inf(stem, name, len(extended), factor)
        # Without -b, a block that holds a bright burst is thrown away as bad.
        sys.argv[1:] = ["-p", "-b", "-f", "-t", sigma, "-m", width_s, name + ".dat"]
        presto_main()
        os.remove(name + ".dat")
        os.remove(name + ".inf")


def load_presto_main():
    """Two of its imports take most of its start, and with -f and -p it uses neither."""
    for name in ("presto.presto", "presto.Pgplot"):
        __import__(name)
    for name in ("scipy.signal", "scipy.stats"):
        sys.modules.setdefault(name, types.ModuleType(name))
    return runpy.run_path(shutil.which("single_pulse_search.py"))["main"]


def main(sigma, real_samples, levels, *stems):
    presto_main = load_presto_main()
    levels = [level.split(":") for level in levels.split(",")]
    for stem in stems:
        try:
            search(presto_main, stem, sigma, int(real_samples), levels)
        except (ArithmeticError, LookupError, OSError, ValueError) as error:
            with open(stem + ".pulses-error", "w") as report:
                report.write(str(error))


main(*sys.argv[1:])
