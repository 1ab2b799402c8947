#!/usr/bin/python3 -S
"""Stands in for realfft: copies NAME.dat to NAME.fft, after doing what NAME begins with."""

import json
import os
import shutil
import socket
import sys
import time

stem = sys.argv[1][: -len(".dat")]
action, _, number = stem.partition("_")


def succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True


def look():
    with open("/proc/net/dev") as table:
        interfaces = [line.split(":")[0].strip() for line in table if ":" in line]
    with open("/proc/self/status") as status:
        fields = dict(line.rstrip("\n").split(":\t", 1) for line in status if ":\t" in line)
    with open(stem + ".dat", "rb") as series:
        run_folder = os.path.dirname(os.path.dirname(os.path.realpath(stem + ".inf")))
        home = series.read().split(b"\0")[0].decode()
    listener = ("127.0.0.1", int(number))
    targets = {
        "input": stem + ".dat",
        "beside input": os.path.realpath(stem + ".dat") + ".new",
        "staged file": stem + ".inf",
        "manifest": os.path.join(run_folder, "manifest.json"),
        "plans": "/presto-mcp/plans/runner.py",
        "itself": sys.argv[0],
        "scratch": "new",
    }
    facts = {
        "interfaces": interfaces,
        "connects": succeeds(lambda: socket.socket().connect(listener)),
        "writable": [k for k, path in targets.items() if succeeds(lambda p=path: open(p, "a"))],
        "seesRuns": os.path.exists(os.path.join(home, "runs")),
        "capabilities": int(fields["CapEff"], 16),
        "noNewPrivileges": fields["NoNewPrivs"] == "1",
        "variables": sorted(os.environ),
    }
    print(json.dumps(facts))


def hold():
    """Goes on until the test makes the file `release`."""
    open("started", "w").close()
    while not os.path.exists("release"):
        print("\rAmount complete = 40%", end="", flush=True)
        time.sleep(0.05)


if action == "look":
    look()
elif action == "hold":
    hold()
elif action == "grow":
    kept = [b"x" * 2**20 for _ in range(int(number))]
    hold()
elif action == "fail":
    sys.exit("no good")

if action == "link":
    os.symlink(os.path.realpath(stem + ".dat"), stem + ".fft")
else:
    shutil.copyfile(stem + ".dat", stem + ".fft")
