"""Sifts ACCEL files with PRESTO's library, as sift-request.json asks, into sifted.json."""

import json

from presto import sifting

with open("sift-request.json") as request_file:
    request = json.load(request_file)

sifting.sigma_threshold = request["sigma_threshold"]
found = sifting.read_candidates(request["files"])
if len(found):
    # Duplicates are matched by Fourier bin, but passes of a DM plan are padded to unlike lengths.
    shortest_s = min(candidate.T for candidate in found)
    for candidate in found:
        candidate.r = candidate.f * shortest_s
    found = sifting.remove_duplicate_candidates(found)
if len(found):
    found = sifting.remove_DM_problems(
        found, request["min_num_dms"], request["dms"], request["low_dm_cutoff"]
    )
if len(found) > 1:  # With none or one, which one clean pulsar gives, this raises IndexError.
    found = sifting.remove_harmonics(found)

survivors = sorted(found, key=lambda candidate: -candidate.sigma)
with open("sifted.json", "w") as report:
    json.dump(
        [
            {"file": c.filename, "number": c.candnum, "sigma": float(c.sigma), "hits": len(c.hits)}
            for c in survivors
        ],
        report,
    )
