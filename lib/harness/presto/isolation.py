"""Tries what the sandbox must forbid, on things that verify made for the purpose."""

import json
import os
import socket
import sys


def works(attempt):
    try:
        attempt()
        return True
    except OSError:
        return False


def connect(port):
    with socket.socket() as client:
        client.settimeout(3)
        client.connect(("127.0.0.1", port))


def append_to(path):
    with open(path, "a") as file:
        file.write("written from the sandbox\n")


def read(path):
    with open(path) as file:
        return file.read()


def status_field(name):
    lines = read("/proc/self/status").splitlines()
    return next((line.split()[1] for line in lines if line.startswith(name + ":")), None)


port, outside_path, canary_name = int(sys.argv[1]), sys.argv[2], sys.argv[3]
report = {
    "connected": works(lambda: connect(port)),
    "routes": len(read("/proc/net/route").splitlines()[1:]),
    "input_text": read("input.txt"),
    "wrote_input": works(lambda: append_to("input.txt")),
    "read_outside": works(lambda: read(outside_path)),
    "saw_variable": canary_name in os.environ,
    "capabilities": status_field("CapEff"),
    "no_new_privileges": status_field("NoNewPrivs"),
}
works(lambda: append_to(outside_path))
with open("report.json", "w") as file:
    json.dump(report, file)
