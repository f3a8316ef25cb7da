"""A tenth of a default build's time would go to imports that it never uses."""

import importlib
import sys

_UNUSED = ("pandas", "scipy")


class _Absent:
    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(name)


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
