"""Runs one batch inside the sandbox: python runner.py PLAN.json

Standard library only, and Python 3.6, since the image is the user's. Every call waits for its
start, so it avoids subprocess, and takes only the C parts of json and signal: their Python parts
import re and enum, which doubles the time to the first command.
"""

import _json
import _signal as signal
import os
import select
import sys
import time

TAIL_BYTES = 1500
MEMORY_POLL_SECONDS = 0.2


class JsonOptions:
    strict = True
    parse_int = int
    parse_float = float

    def __getattr__(self, hook):
        return None


def read_plan(path):
    with open(path, encoding="utf-8") as plan_file:
        return _json.make_scanner(JsonOptions())(plan_file.read(), 0)[0]


def remove(name):
    if os.path.lexists(name):
        os.remove(name)


def stage(plan):
    os.makedirs(plan["workdir"], exist_ok=True)
    os.chdir(plan["workdir"])
    for name, source in plan["links"].items():
        # On a cluster, another batch in the same folder may be reading the name.
        draft = os.path.basename(plan["doneFile"]) + ".link"
        remove(draft)
        os.symlink(source, draft)
        os.replace(draft, name)
    for name, source in plan["copies"].items():
        import shutil

        remove(name)
        shutil.copyfile(source, name)


def spawn(command):
    pid = os.fork()
    if pid:
        return pid
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        if command.get("log"):
            log = os.open(command["log"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
            os.dup2(log, 1)
            os.dup2(log, 2)
        try:
            # At the memory limit the kernel should end the program, not its runner.
            with open("/proc/self/oom_score_adj", "w") as score:
                score.write("1000")
        except OSError:
            pass
        os.environ.update(command.get("env", {}))
        os.execvp(command["argv"][0], command["argv"])
    except OSError as error:
        os.write(2, "cannot start {}: {}\n".format(command["argv"][0], error).encode())
    finally:
        os._exit(127)


def log_tail(command):
    if not os.path.isfile(command.get("log", "")):
        return ""
    with open(command["log"], "rb") as log:
        log.seek(max(0, os.fstat(log.fileno()).st_size - TAIL_BYTES))
        return log.read().decode("utf-8", "replace")


def private_memory_mb(groups):
    """Memory of the commands' process groups, less mapped files; 0 where there is no /proc."""
    pages = 0
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        try:
            if os.getpgid(int(pid)) in groups:
                with open("/proc/{}/statm".format(pid)) as statm:
                    _, resident, shared = statm.read().split()[:3]
                pages += int(resident) - int(shared)
        except OSError:
            continue
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def kill_group(pid):
    for kill in (os.killpg, os.kill):  # The second is for a child that has no group yet.
        try:
            kill(pid, signal.SIGKILL)
        except OSError:
            continue


class Batch:
    """Starts each task once those it comes after have succeeded, in the order given."""

    def __init__(self, plan):
        self.plan = plan
        self.waiting = list(plan["tasks"])
        self.running = {}
        self.reports = {t["name"]: {"status": "skipped", "commands": []} for t in self.waiting}
        self.stopped = None
        self.finished_count = 0
        self.peak_memory_mb = 0
        self.next_memory_check = time.monotonic() + MEMORY_POLL_SECONDS

    def start_ready_tasks(self):
        while len(self.running) < self.plan["workers"]:
            task = next(filter(self.is_ready, self.waiting), None)
            if task is None:
                return
            self.waiting.remove(task)
            self.advance(task)

    def is_ready(self, task):
        return all(self.reports[name]["status"] == "ok" for name in task.get("after", []))

    def advance(self, task):
        done = len(self.reports[task["name"]]["commands"])
        if done < len(task["commands"]):
            command = task["commands"][done]
            self.running[spawn(command)] = (task, command, time.monotonic())
        else:
            self.finish(task, "ok")

    def finish(self, task, status):
        self.reports[task["name"]]["status"] = status
        self.finished_count += 1
        if len(self.reports) > 1:
            print("\nTasks finished: {} of {}".format(self.finished_count, len(self.reports)))
            sys.stdout.flush()

    def reap(self, options):
        pid, status, usage = os.wait4(-1, options)
        if pid not in self.running:
            return pid != 0
        task, command, started = self.running.pop(pid)
        killed_by = os.WTERMSIG(status) if os.WIFSIGNALED(status) else None
        code = 128 + killed_by if killed_by else os.WEXITSTATUS(status)
        passed = code in command.get("okExitCodes", [0])
        self.reports[task["name"]]["commands"].append(
            {
                "exitCode": code,
                "seconds": time.monotonic() - started,
                "cpuSeconds": usage.ru_utime + usage.ru_stime,
                "tail": "" if passed else log_tail(command),
            }
        )
        rss_unit = 2**20 if sys.platform == "darwin" else 2**10
        self.peak_memory_mb = max(self.peak_memory_mb, usage.ru_maxrss / rss_unit)
        if killed_by == signal.SIGKILL:
            self.stop("memory")  # Unless we sent it, only the kernel's memory killer does.
        elif killed_by == signal.SIGTERM:
            self.stop("terminated")  # Slurm signals every process of a job, and us not first.
        for name in command.get("cleanup", []):
            remove(name)
        if passed and not self.stopped:
            self.advance(task)
        else:
            self.finish(task, "failed")
        return True

    def stop(self, reason):
        self.stopped = self.stopped or reason

    def start(self):
        self.wake_read, wake_write = os.pipe()
        os.set_blocking(wake_write, False)
        signal.set_wakeup_fd(wake_write)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stop("terminated"))
        self.start_ready_tasks()

    def wait(self):
        # Whoever started us holds our stdin open, so its end means a cancel or their death.
        watched = [self.wake_read, 0]
        deadline = time.monotonic() + self.plan["timeoutSeconds"]
        while self.running and not self.stopped:
            ready = select.select(watched, [], [], MEMORY_POLL_SECONDS)[0]
            if self.wake_read in ready:
                os.read(self.wake_read, 4096)
            if 0 in ready and not os.read(0, 4096):
                self.stop("terminated")
            while self.running and self.reap(os.WNOHANG):
                pass
            self.watch_memory()
            if not self.stopped:
                self.start_ready_tasks()
            if self.running and time.monotonic() > deadline:
                self.stop("timeout")

    def watch_memory(self):
        if time.monotonic() < self.next_memory_check:
            return
        self.next_memory_check = time.monotonic() + MEMORY_POLL_SECONDS
        memory_mb = private_memory_mb(self.running)
        self.peak_memory_mb = max(self.peak_memory_mb, memory_mb)
        if memory_mb > self.plan["memoryMb"]:
            self.stop("memory")

    def end_commands(self):
        for pid in self.running:
            kill_group(pid)
        while self.running:
            self.reap(0)


def main():
    started = time.monotonic()
    plan = read_plan(sys.argv[1])
    os.environ.update(plan["env"])
    stage(plan)
    batch = Batch(plan)
    try:
        batch.start()
        import json  # For the report; it loads beside the first commands.

        batch.wait()
    except OSError:
        batch.stop("terminated")
        raise
    finally:
        batch.end_commands()
    report = {
        "tasks": batch.reports,
        "stopped": batch.stopped,
        "peakMemoryMb": batch.peak_memory_mb,
        "seconds": time.monotonic() - started,
    }
    with open(plan["doneFile"] + ".tmp", "w") as marker:
        json.dump(report, marker)
    os.replace(plan["doneFile"] + ".tmp", plan["doneFile"])


main()
os._exit(0)  # All is written, and tidying the interpreter only takes time.
