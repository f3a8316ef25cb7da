"""Compilation with numba, cached on disk under a key that cannot go stale.

numba's own cache watches only the file that defines a function, so it runs old code after a
change to a function that is called from another file. Here a module's cache folder is named after
its own source and that of every module of the package that it imports, directly or not.
"""

import functools
import hashlib
import importlib.util
import logging
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import codegen, compiler, event
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parent
# Finds `from ..logic import batch`, and the form with brackets. Parsing each file with `ast`
# would slow every start.
_IMPORT = re.compile(r"^ *from (\.[\w.]*|logicgen[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

INTERPRETER: ContextVar[Callable[..., Any] | None] = ContextVar("interpreter", default=None)
"""It gets the first try at each call, and may return NotImplemented. See `interpreter`."""


def jit(function: Function) -> Function:
    """Compile `function` on first use. It runs without the GIL and without bounds checks."""
    return _cached(Interpretable, function)


def jit_at_once(function: Function) -> Function:
    """As `jit`, for a function that is never interpreted, since even a preview keeps it busy."""
    return _cached(_Compiled, function)


def jit_inner(function: Function, *, inlined: bool = False) -> Function:
    """Compile a function that allocates nothing and that only compiled code calls.

    Without a Python entry point it compiles sooner, and without reference counts a call with
    several arrays costs a fraction. It is cached as part of its callers. Calling it from Python
    is not supported.
    """
    options = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False, "forceinline": inlined}
    return cast(Function, Interpretable(function, {}, options, _InnerCompiler))


def jit_inlined(function: Function) -> Function:
    """As `jit_inner`, for a hot function. A call would copy the addresses of all its arrays."""
    return jit_inner(function, inlined=True)


def _cached(kind: type["_Compiled"], function: Function) -> Function:
    compiled = kind(function, {}, {**_OPTIONS, "nogil": True, "_nrt": True})
    if root := cache_root():
        before = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(root / _hash_of(sources_of(function.__module__)))
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = before
    return cast(Function, compiled)


class _Compiled(CPUDispatcher):
    def get_call_template(self, arguments: Any, named: Any) -> Any:
        """numba would compile the function anew for each constant that a caller passes."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), named)


class Interpretable(_Compiled):
    """A function that `INTERPRETER` may run in place of its compiled code."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        run = INTERPRETER.get()
        result = run(self, arguments) if run and not named else NotImplemented
        return super().__call__(*arguments, **named) if result is NotImplemented else result


class _InnerLibrary(codegen.JITCodeLibrary):
    """Hands a function to its callers as it is, since each optimizes its own copy anyway.

    numba would also optimize it, with all that it calls, into machine code that is never run.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for own in self._final_module.functions:
            if not own.is_declaration and own.linkage.name in ("external", "linkonce_odr"):
                self._shared_module.get_function(own.name).linkage = "linkonce_odr"
                own.linkage = "available_externally"  # For such, LLVM makes no machine code.


class _InnerCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _InnerLibrary(target.codegen(), "inner"), *rest)


@functools.cache
def package_hash() -> str:
    """A hash of the package's source, by which two machines tell that they run the same code."""
    # A wheel puts baselines/ inside the package, and a checkout beside it. It compiles nothing.
    return _hash_of(set(_PACKAGE.glob("**/*.py")) - set(_PACKAGE.glob("baselines/**/*.py")))


@functools.cache
def sources_of(module: str) -> frozenset[Path]:
    """The files of a module and of all that it imports from the package, directly or not."""
    files, unread = set(), [module]
    while unread:
        file = _file_of(unread.pop())
        if file is not None and file not in files:
            files.add(file)
            unread += _imports_of(file)
    return frozenset(files)


@functools.cache
def _file_of(module: str) -> Path | None:
    path = _PACKAGE.parent.joinpath(*module.split("."))
    return next((f for f in (path.with_suffix(".py"), path / "__init__.py") if f.is_file()), None)


@functools.cache
def _imports_of(file: Path) -> list[str]:
    """The modules that a file may import. In `from a import b`, b may be a module too."""
    package = ".".join(file.parent.relative_to(_PACKAGE.parent).parts)
    modules = []
    for origin, names in _IMPORT.findall(file.read_text("utf-8")):
        module = importlib.util.resolve_name(origin, package)
        modules.append(module)
        if (found := _file_of(module)) and found.stem == "__init__":
            modules += [f"{module}.{name}" for name in re.findall(r"\w+", names)]
    return modules


def _hash_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(map(_file_hash, files)))).hexdigest()[:16]


@functools.cache
def _file_hash(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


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
        is_ours = started.data["dispatcher"].__module__.startswith("logicgen.")
        if is_ours and not self.said and not INTERPRETER.get():  # The interpreter has its own line.
            self.said = True
            logging.getLogger("logicgen").info(
                "Compiling for this machine, which takes up to 30 s. Later runs reuse the result."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
