"""Copies PRESTO's pulsars.cat here, and makes FFTW wisdom: image_data.py TRANSFORM..."""

import os
import shutil
import subprocess
import sys

# Version 5 reads $PRESTO/lib only; version 6 falls back on a share folder.
program_prefix = os.path.dirname(os.path.dirname(os.path.realpath(shutil.which("accelsearch"))))
folders = [os.path.join(prefix, "share", "presto") for prefix in (program_prefix, sys.prefix)]
if os.environ.get("PRESTO"):
    folders.insert(0, os.path.join(os.environ["PRESTO"], "lib"))

paths = [os.path.join(folder, "pulsars.cat") for folder in folders]
for path in list(filter(os.path.isfile, paths))[:1]:
    shutil.copyfile(path, "pulsars.cat")

# PRESTO's makewisdom takes 14 s, and leaves out accelsearch's out-of-place transform.
if shutil.which("fftwf-wisdom"):
    subprocess.call(["fftwf-wisdom", "-m", "-n", "-o", "fftw_wisdom.txt"] + sys.argv[1:])
