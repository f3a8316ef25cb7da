"""Compilation with numba, cached on disk under a key that cannot go stale.

numba's own cache watches only the file that defines a function, so it runs old code after a
change to a function that is called from another file. Here the cache folder is named after the
source of the whole package, so the first run after any edit compiles again.
"""

import functools
import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


def jit(function: Function) -> Function:
    """Compile `function` on first use. It runs without the GIL and without bounds checks."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": True}
    root = cache_root()
    if root is None:
        return cast(Function, numba.njit(**options)(function))
    before = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / package_hash())
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    finally:
        numba.config.CACHE_DIR = before


def jit_inner(function: Function) -> Function:
    """Compile a function that allocates nothing and that only compiled code calls.

    Without a Python entry point it compiles sooner, and without reference counts a call with
    several arrays costs a fraction. It is cached as part of its callers. Calling it from Python
    is not supported.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


@functools.cache
def package_hash() -> str:
    """A hash of the package's source. Two machines also tell by it that they run the same."""
    # A wheel puts baselines/ inside the package, and a checkout beside it. It compiles nothing.
    files = set(_PACKAGE.glob("**/*.py")) - set(_PACKAGE.glob("baselines/**/*.py"))
    hashes = sorted(hashlib.sha256(file.read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


@functools.cache
def cache_root() -> Path | None:
    """The first folder that is writable, and ours: the cache holds code that will be run."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    for folder in (
        Path(os.environ.get("NUMBA_CACHE_DIR") or home, "logicgen"),
        Path(tempfile.gettempdir(), f"logicgen-{user}"),
    ):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.stat().st_uid == user and os.access(folder, os.W_OK):
                return folder
        except OSError:
            continue
    return None


class _CompilationNotice(event.Listener):
    """Says once why the first run is slow. numba sends no event for code found in the cache."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("logicgen."):
            self.said = True
            logging.getLogger("logicgen").info(
                "Compiling for this machine, which takes up to 30 s. Later runs reuse the result."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
