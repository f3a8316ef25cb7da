"""Settings of the whole process, each of which saves about a tenth of a build's time."""

import ctypes
import importlib
import os
import platform
import sys

_UNUSED = ("pandas", "scipy")
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


class _Absent:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(name)


def keep_freed_memory() -> None:
    """Let each shard reuse the memory of the last, which the system would otherwise clear again.

    Call it before pyarrow is imported.
    """
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 32 * 2**20)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 256 * 2**20)


def skip_unused_imports() -> None:
    """Let pyarrow look for pandas, and numba for SciPy, while they seem absent.

    Each remembers what it found. Both can still be imported afterwards, by a plugin for one. Only
    a process that does nothing but build or verify may call this.
    """
    sys.meta_path.insert(0, _Absent)  # type: ignore[arg-type]
    try:
        zeros = importlib.import_module("numpy").zeros(1)
        importlib.import_module("pyarrow").array(zeros).to_numpy()  # It looks in each step.
        importlib.import_module("numba.np.arraymath")
    except ImportError:
        pass  # Another version of numba may keep that code elsewhere. It only costs time.
    finally:
        sys.meta_path.remove(_Absent)  # type: ignore[arg-type]
