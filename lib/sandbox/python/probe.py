"""Writes probe.json: which PRESTO is at hand and what it can do."""

import importlib.util
import json
import os
import pkgutil
import re
import shutil
import subprocess

PROGRAMS_WITH_VARYING_FLAGS = ("accelsearch", "prepdata", "prepsubband", "prepfold", "rfifind")
LIBRARIES = ("numpy", "scipy", "matplotlib", "astropy")


def programs():
    folders = filter(os.path.isdir, os.get_exec_path())
    names = {
        name for folder in folders if os.access(folder, os.R_OK) for name in os.listdir(folder)
    }
    return sorted(filter(shutil.which, names))


def modules():
    found = [name for name in LIBRARIES if importlib.util.find_spec(name)]
    package = importlib.util.find_spec("presto")
    if package and package.submodule_search_locations:
        parts = pkgutil.iter_modules(list(package.submodule_search_locations))
        found += ["presto"] + ["presto." + part.name for part in parts]
    return found


def flags(program):
    usage = subprocess.run([program], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=30)
    return sorted(set(re.findall(r"(?<![\w-])-[a-zA-Z]\w*", usage.stdout.decode("latin-1"))))


def version():
    try:
        from importlib import metadata

        return metadata.version("presto")
    except ImportError:  # An old Python, or a PRESTO installed without its package record.
        return None


with open("probe.json", "w") as report:
    json.dump(
        {
            "version": version(),
            "programs": programs(),
            "modules": modules(),
            "flags": {p: flags(p) for p in PROGRAMS_WITH_VARYING_FLAGS if shutil.which(p)},
        },
        report,
    )
