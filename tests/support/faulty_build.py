"""Runs the command line with one fault, in a process of its own.

A step is a change to the file system, or the opening of a file, in the working directory.
"""

import contextlib
import errno
import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
from pathlib import Path
from unittest import mock

from logicgen.cli.main import run
from logicgen.pipeline.cost_estimate import CostEstimate

EVENTS = {"open", "os.mkdir", "os.rename", "os.link", "os.remove", "os.rmdir", "ctypes.dlsym"}


def strike_at(step, strike):
    here, steps = str(Path.cwd()), itertools.count()

    def watch(event, arguments):
        if event not in EVENTS:
            return
        ours = event == "os.remove" or here in str(arguments) or "renameat2" in str(arguments)
        if ours and next(steps) == step:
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
        CostEstimate.wants_processes = lambda cost, source: True
        threading.Thread(target=kill_a_worker, args=(step % 6,), daemon=True).start()


def _main(fault, step, words, errors):
    os.dup2(errors.fileno(), 2)
    errors.close()
    sys.stderr = os.fdopen(2, "w", buffering=1, encoding="utf-8", closefd=False)
    sys.argv[1:] = words
    arrange(fault, step)
    run()


@contextlib.contextmanager
def started(fault, step, *words):
    """Yields the process, and a function that waits for its end and returns its standard error.

    It is forked from a process that has loaded the compiled code, which takes seconds.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["warm_process"])
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_main, args=(fault, step, words, writer))
    # Some versions of the server ignore this process's `sys.path`.
    with writer, mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
        process.start()

    def finish():
        # Its workers share the pipe, which therefore ends only when they all have.
        said = b""
        while True:
            assert reader.poll(120), said
            if not (more := os.read(reader.fileno(), 4096)):
                process.join(120)
                return said.decode()
            said += more

    try:
        yield process, finish
    finally:
        process.kill()
        reader.close()
