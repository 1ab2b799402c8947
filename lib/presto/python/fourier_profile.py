"""Runs fourier_fold.py, which only draws, and saves its profile and noise as profile.json."""

import json
import runpy
import shutil
import sys

import matplotlib
import numpy

matplotlib.use("Agg")
numpy.random.seed(1)  # The noise is measured at random frequencies nearby.
sys.argv[0] = shutil.which("fourier_fold.py")
script = runpy.run_path(sys.argv[0], run_name="__main__")
variance = script["estimate_profile_variance"](script["fft"], script["rr"], Ntrials=30)
with open("profile.json", "w") as result:
    json.dump({"profile": script["profs"][0].tolist(), "variance": float(variance)}, result)
