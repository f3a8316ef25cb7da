"""Fills numba's cache before the tests' workers start, which would each compile everything."""

import compileall
import contextlib
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import logicgen
from logicgen.interpreter import interpreting
from logicgen.jit import cache_root, package_hash

RELEASED = Path(__file__).parents[1] / "released"
# Two lists that share little compiled code, and that take about as long.
JOBS = (
    [
        ("preview", "sat"),
        ("preview", "rules"),
        ("preview", "knights"),
        ("verify", RELEASED / "0.3.0/datasets/knights"),
        ("preview", "relay"),
        ("verify", RELEASED / "0.2.0/datasets/rules"),
        ("audit", RELEASED / "0.2.0/datasets/rules"),
    ],
    [
        ("verify", RELEASED / "0.1.0/datasets/sat"),
        ("preview", "threshold"),
        ("preview", "rp"),
        ("audit", RELEASED / "0.1.0/datasets/sat"),
        ("preview", "lp"),
        ("preview", "grid"),
        ("preview", "arguments"),
        ("export", RELEASED / "0.2.0/datasets/rules"),
        ("preview", "grid"),
    ],
)


@interpreting(0)  # Otherwise a preview would compile next to nothing.
def run(jobs):
    for function, subject in jobs:
        # A job that fails only costs time here. It is for the tests to say what is wrong.
        with contextlib.suppress(Exception), tempfile.TemporaryDirectory() as folder:
            settings = {"audit": {"out": folder}, "export": {"out": folder, "format": "chat"}}
            getattr(logicgen, function)(subject, **settings.get(function, {}))


def warm_up():
    """Does nothing if it has been done for this source and this version of Python."""
    root = cache_root()
    if root is None:
        return
    done = root / f"tests-{package_hash()}-{sys.implementation.cache_tag}"
    if not done.exists():
        print("Compiling for this machine. Later runs reuse the result.", flush=True)
        # Where Python writes no bytecode, each of the tests' many processes would compile it again.
        compileall.compile_dir(Path(logicgen.__file__).parent, quiet=1)
        with ProcessPoolExecutor(len(JOBS), multiprocessing.get_context("spawn")) as pool:
            list(pool.map(run, JOBS))
        done.touch()
