"""Running the functions that `jit` marks as plain Python, where compiling would take far longer.

A preview's rows need some milliseconds of compiled code, which takes up to 30 s to compile. Python
runs the same source a few hundred times more slowly, which is still much sooner.

numba widens every integer to 64 bits, where NumPy would overflow an int32 or add two booleans to
True. So here arrays yield Python's integers, and casts return them. Only uint64 stays NumPy's,
since hashes need it to wrap around. A signed value that needs more than 64 bits does not wrap
here, so code must not rely on that. A test compares the rows of every strategy both ways.
"""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numba.extending import is_jitted

from .jit import INTERPRETER, Interpretable

MOST_LOOPS = 2_000_000
"""They take about 10 s. Work that needs more is better off compiled."""

_log = logging.getLogger("logicgen")


@contextlib.contextmanager
def interpreting(most_loops: int = MOST_LOOPS, *, even_if_cached: bool = False) -> Iterator[None]:
    """In this block, functions that are not yet compiled are interpreted, for so many loops.

    Where such blocks are nested, the outermost one decides.
    """
    token = INTERPRETER.set(INTERPRETER.get() or _Interpreter(most_loops, even_if_cached).run)
    try:
        yield
    finally:
        INTERPRETER.reset(token)


def _is_cached(function: Any) -> bool:
    folder, index = function.stats.cache_path, f"*.{function.__name__}-*.nbi"
    return bool(function.signatures or (folder and any(Path(folder).glob(index))))


class _Interpreter:
    def __init__(self, most_loops: int, even_if_cached: bool) -> None:
        self._loops_left, self._even_if_cached = most_loops, even_if_cached
        self._functions: dict[Any, Callable[..., Any]] = {}
        self._has_said_why = False
        self._cast: Callable[[Any], Any] = functools.cache(_cast)

    def run(self, function: Any, arguments: tuple[Any, ...]) -> Any:
        """The function's result, or else NotImplemented, with the arguments as they were."""
        if not self._even_if_cached and _is_cached(function):
            return NotImplemented
        if not self._has_said_why:
            self._has_said_why = True
            _log.info(
                "This machine has not yet compiled the code for these rows, so they take longer. "
                "After the first build they come at once."
            )
        if self._loops_left <= 0:
            return NotImplemented
        saved = [(array, array.copy()) for array in _writable(arguments)]
        try:
            with np.errstate(all="ignore"):
                return _for_numpy(self._function(function)(*_for_python(arguments)))
        except Exception:
            # The loops ran out, or Python refuses what numba allows, such as a store that wraps.
            _log.debug("%s must be compiled.", function.__name__, exc_info=True)
            for array, before in saved:
                array[...] = before
            return NotImplemented

    def _range(self, *bounds: int) -> range:
        self._loops_left -= 1
        if not self._loops_left:
            raise TimeoutError
        return range(*bounds)

    def _function(self, compiled: Any) -> Callable[..., Any]:
        """The same code, with other values for its global names."""
        if compiled not in self._functions:
            source, scope = compiled.py_func, {"range": self._range}
            code = source.__code__
            self._functions[compiled] = FunctionType(code, scope, argdefs=source.__defaults__)
            scope |= self._scope(source.__globals__, code)
        return self._functions[compiled]

    def _scope(self, values: dict[str, Any], code: CodeType) -> dict[str, Any]:
        return {name: self._global(values[name], code) for name in code.co_names if name in values}

    def _global(self, value: Any, code: CodeType) -> Any:
        if is_jitted(value):
            return self._function(value) if isinstance(value, Interpretable) else value
        if isinstance(value, ModuleType):
            return SimpleNamespace(**self._scope(vars(value), code))
        if isinstance(value, type):
            return self._cast(value) if issubclass(value, np.integer) else value
        if callable(value):
            return lambda *arguments, **named: _for_python(value(*arguments, **named))
        return _for_python(value)


class _Table:
    """An array of several dimensions. A `memoryview` is quicker, but cannot give a row."""

    def __init__(self, array: np.ndarray) -> None:
        self._array, self._view = array, array.data
        self.shape, self.size = array.shape, array.size

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple) and len(index) == self._view.ndim and type(index[-1]) is int:
            return self._view[index]
        return _for_python(self._array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = value

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self._array


_structure = functools.cache(np.ctypeslib.as_ctypes_type)


def _for_python(value: Any) -> Any:
    """The value as the interpreted code sees it. An array keeps its memory."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_for_python, value))
    if not isinstance(value, np.ndarray | np.generic) or value.dtype == np.uint64:
        return value
    if isinstance(value, np.generic):
        return value.item()
    if value.dtype.names:
        return (_structure(value.dtype) * len(value)).from_buffer(value)  # type: ignore[arg-type]
    return value.data if value.ndim == 1 else _Table(value)


def _for_numpy(value: Any) -> Any:
    """A result, as compiled code would return it."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_for_numpy, value))
    return np.asarray(value) if isinstance(value, memoryview | _Table) else value


def _writable(value: Any) -> list[np.ndarray]:
    if isinstance(value, tuple):
        return [array for item in value for array in _writable(item)]
    return [value] if isinstance(value, np.ndarray) and value.flags.writeable else []


def _cast(kind: type[np.integer]) -> Callable[[Any], Any]:
    """Stands for a type such as `np.int32`, both as a function and as the type of an array."""
    least, values = np.iinfo(kind).min, 2 ** np.iinfo(kind).bits
    result = kind if kind is np.uint64 else int
    cast: Any = functools.cache(lambda n: result((int(n) - least) % values + least))
    cast.dtype = np.dtype(kind)
    return cast  # type: ignore[no-any-return]
