"""Runs the command line with one fault: `faulty_build.py FAULT STEP ARGS…`.

A step is a change to the file system, or the opening of a file, in the working directory.
"""

import errno
import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
from pathlib import Path

from logicgen.cli.main import run
from logicgen.logic import certify

EVENTS = {"open", "os.mkdir", "os.rename", "os.link", "os.remove", "os.rmdir", "ctypes.dlsym"}


def strike_at(step, strike):
    here, steps = str(Path.cwd()), itertools.count()

    def watch(event, arguments):
        ours = event == "os.remove" or here in str(arguments) or "renameat2" in str(arguments)
        if event in EVENTS and ours and next(steps) == step:
            strike(event)

    sys.addaudithook(watch)


def run_out_of_space(event):
    if event in ("open", "os.mkdir", "os.rename"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def kill_a_worker(shards):
    while not multiprocessing.active_children() or len(list(Path().glob("**/*.done"))) < shards:
        time.sleep(0.002)
    os.kill(multiprocessing.active_children()[0].pid, signal.SIGKILL)


def arrange(fault, step):
    if fault in ("kill", "interrupt"):
        number = signal.SIGKILL if fault == "kill" else signal.SIGINT
        signal.signal(signal.SIGINT, signal.default_int_handler)
        strike_at(step, lambda event: os.kill(os.getpid(), number))
    elif fault == "no-space":
        strike_at(step, run_out_of_space)
    elif fault == "file-limit":
        import resource  # Windows lacks it, and must still be able to import this file.

        resource.setrlimit(resource.RLIMIT_FSIZE, (150 * step, 150 * step))
    elif fault == "worker":
        certify.count_hard = lambda batch: 1  # So that the work goes to processes.
        threading.Thread(target=kill_a_worker, args=(step % 6,), daemon=True).start()


if __name__ == "__main__":
    arrange(sys.argv.pop(1), int(sys.argv.pop(1)))
    run()
