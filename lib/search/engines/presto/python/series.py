"""Edits one time series or spectrum. It starts once per DM, so it imports little.

series.py check STEM COUNT                     fails unless STEM.dat begins with real data
series.py cut SOURCE STEM FIRST COUNT LENGTH   STEM.dat: a stretch, padded with its mean
series.py zap FFT BANDS SECONDS LOG            flattens bands of a whitened spectrum, in place
"""

import math
import os
import sys
from array import array

BLOCK_SAMPLES = 2**18


def write_inf(source, stem, num_samples, time_factor=1):
    """The source's .inf for another name and length, with no breaks."""
    with open(source + ".inf", encoding="latin-1") as old:
        lines = [line for line in old if not line.startswith(" On/Off")]
    with open(stem + ".inf", "w", encoding="latin-1") as new:
        for line in lines:
            label, _, value = line.rpartition("=")
            if label.startswith(" Data file name"):
                value = stem
            elif label.startswith(" Number of bins"):
                value = num_samples
            elif label.startswith(" Width of each"):
                value = repr(float(value) * time_factor)
            elif label.startswith(" Any breaks"):
                value = 0
            else:
                new.write(line)
                continue
            new.write("{}=  {}\n".format(label, value))


def read_blocks(stem, first, count):
    """Exits if the stretch holds no real data, on which accelsearch would run for minutes."""
    seen = set()
    with open(stem + ".dat", "rb") as series:
        series.seek(4 * first)
        for done in range(0, count, BLOCK_SAMPLES):
            block = array("f")
            block.fromfile(series, min(BLOCK_SAMPLES, count - done))
            total = sum(block)
            if not math.isfinite(total):
                sys.exit("the series holds values that are not numbers")
            if len(seen) < 2:
                seen.update(block)
            yield block, total
    if len(seen) < 2:
        sys.exit("the series is constant")


def check(stem, count):
    for _ in read_blocks(stem, 0, int(count)):
        pass


def cut(source, stem, first, count, length):
    count, length, mean = int(count), int(length), 0.0
    with open(stem + ".dat", "wb") as new:
        for block, total in read_blocks(source, int(first), count):
            block.tofile(new)
            mean += total / count
        (array("f", [mean]) * (length - count)).tofile(new)
    write_inf(source, stem, length)


def barycentric_velocity(log):
    with open(log, encoding="latin-1") as lines:
        found = [line for line in lines if "Average topocentric velocity" in line]
    return float(found[0].split("=")[1]) if found else 0.0


def zap(fft, bands, seconds, log):
    """zapbirds passes over the first 300 bins in silence, and is told its velocity in advance."""
    doppler = 1 + barycentric_velocity(log)
    num_bins = os.path.getsize(fft) // 8
    with open(bands) as lines, open(fft, "r+b") as spectrum:
        for line in lines:
            low_hz, high_hz, is_barycentric = map(float, line.split())
            bins_per_hz = float(seconds) * (1 if is_barycentric else doppler)
            first = max(1, math.floor(low_hz * bins_per_hz))
            last = min(num_bins - 1, math.ceil(high_hz * bins_per_hz))
            spectrum.seek(8 * first)
            (array("f", [1, 0]) * (last - first + 1)).tofile(spectrum)


if __name__ == "__main__":
    {"check": check, "cut": cut, "zap": zap}[sys.argv[1]](*sys.argv[2:])
