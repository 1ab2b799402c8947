"""Copies PRESTO's two pulsar catalogues here, and makes FFTW wisdom: image_data.py TRANSFORM..."""

import os
import shutil
import subprocess
import sys

# Version 5 reads $PRESTO/lib only; version 6 falls back on a share folder.
program_prefix = os.path.dirname(os.path.dirname(os.path.realpath(shutil.which("accelsearch"))))
folders = [os.path.join(prefix, "share", "presto") for prefix in (program_prefix, sys.prefix)]
if os.environ.get("PRESTO"):
    folders.insert(0, os.path.join(os.environ["PRESTO"], "lib"))

for name in ("pulsars.cat", "psr_catalog.txt"):
    paths = [os.path.join(folder, name) for folder in folders]
    for path in list(filter(os.path.isfile, paths))[:1]:
        shutil.copyfile(path, name)

# PRESTO's makewisdom takes 14 s, and leaves out accelsearch's out-of-place transform.
if shutil.which("fftwf-wisdom"):
    subprocess.call(["fftwf-wisdom", "-m", "-n", "-o", "fftw_wisdom.txt"] + sys.argv[1:])
