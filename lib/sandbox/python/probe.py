"""Writes probe.json: which PRESTO is at hand and what it can do. Copies its catalogue.

The argument is JSON: the programs and modules that are to be started, and not only looked for.
"""

import importlib.util
import json
import os
import pkgutil
import re
import shutil
import signal
import subprocess
import sys

PROGRAMS_WITH_VARYING_FLAGS = ["accelsearch"]
# How the loader, a shell and a processor without the instructions end a program.
UNSTARTED_STATUSES = (126, 127, -signal.SIGILL, -signal.SIGABRT)
LIBRARIES = ("numpy", "scipy", "matplotlib", "astropy")


def programs():
    folders = filter(os.path.isdir, os.get_exec_path())
    names = {
        name for folder in folders if os.access(folder, os.R_OK) for name in os.listdir(folder)
    }
    # TEMPO can do nothing without its folder of ephemerides and clock files.
    if not os.path.isfile(os.path.join(os.environ.get("TEMPO", ""), "tempo.cfg")):
        names.discard("tempo")
    return sorted(filter(shutil.which, names))


def modules():
    found = [name for name in LIBRARIES if importlib.util.find_spec(name)]
    package = importlib.util.find_spec("presto")
    if package and package.submodule_search_locations:
        parts = pkgutil.iter_modules(list(package.submodule_search_locations))
        found += ["presto"] + ["presto." + part.name for part in parts]
    return found


def start(subject, argv):
    """What it prints. If it does not start, the cause is noted in `broken`."""
    try:
        ended = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        broken[subject] = "it or its interpreter cannot be run ({})".format(error.strerror)
        return ""
    output = ended.stdout.decode("latin-1").strip()
    crashed = ended.returncode != 0 and re.search(r"^Traceback|^SyntaxError", output, re.M)
    if ended.returncode in UNSTARTED_STATUSES or (crashed and len(argv) > 1):
        broken[subject] = output.rpartition("\n")[2] or "status {}".format(ended.returncode)
    return output


def usage(program):
    """PRESTO's C programs print it when given nothing, but its scripts must be asked."""
    return start(program, [program, "-h"] if program.endswith(".py") else [program])


def flags(program):
    return sorted(set(re.findall(r"(?<![\w-])-[a-zA-Z]\w*", usage(program))))


def version():
    try:
        from importlib import metadata

        return metadata.version("presto")
    except ImportError:  # An old Python, or a PRESTO installed without its package record.
        return None


def copy_catalogue():
    """Version 5 has it in $PRESTO/lib only; version 6 also in a share folder."""
    program = os.path.realpath(shutil.which("accelsearch") or sys.executable)
    prefixes = [os.path.dirname(os.path.dirname(program)), sys.prefix]
    folders = [os.path.join(os.environ.get("PRESTO", "/"), "lib")]
    folders += [os.path.join(prefix, "share", "presto") for prefix in prefixes]
    for path in (os.path.join(folder, "psr_catalog.txt") for folder in folders):
        if os.access(path, os.R_OK):
            shutil.copyfile(path, "psr_catalog.txt")
            return


copy_catalogue()
broken = {}
report = {"version": version(), "programs": programs(), "modules": modules(), "broken": broken}
report["flags"] = {p: flags(p) for p in PROGRAMS_WITH_VARYING_FLAGS if shutil.which(p)}
trials = json.loads(sys.argv[1])
for name in set(trials.get("programs", [])).intersection(report["programs"]):
    usage(name)
for name in set(trials.get("modules", [])).intersection(report["modules"]):
    start(name, [sys.executable, "-c", "import " + name])
with open("probe.json", "w") as report_file:
    json.dump(report, report_file)
