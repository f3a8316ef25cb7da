import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import logicgen
from logicgen import jit

MAIN = """
import gc, logging, sys
gc.disable()
sys.modules["scipy"] = None  # numba would import it, which is slow.
logging.basicConfig(level=logging.INFO)
from logicgen.caller import answer
print(answer())
"""


@pytest.fixture
def run(tmp_path):
    """Calls compiled code in a package where one file's function calls another's."""
    package = tmp_path / "logicgen"
    package.mkdir()
    shutil.copy(Path(logicgen.__file__).with_name("jit.py"), package)
    (package / "__init__.py").touch()
    head = "from .jit import jit\n"

    def run(number, callee, **variables):
        (package / "caller.py").write_text(
            f"{head}from {callee} import number\n@jit\ndef answer():\n    return number()\n",
            "utf-8",
        )
        (package / "callee.py").write_text(
            f"{head}@jit\ndef number():\n    return {number}\n", "utf-8"
        )
        environment = {key: value for key, value in os.environ.items() if "NUMBA" not in key}
        environment |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
        command = [sys.executable, "-B", "-c", MAIN]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True
        )
        assert not list(package.glob("__pycache__/*.nb*")), "the install must not be written to"
        return done.stdout.strip(), "Compiling" in done.stderr

    return run


@pytest.mark.parametrize(
    ("callee", "variables"),
    [(".callee", {}), ("logicgen.callee", {"XDG_CACHE_HOME": os.devnull})],
    ids=["relative import", "absolute import, and a home that cannot be written"],
)
def test_code_is_compiled_once_says_so_and_follows_only_the_files_that_it_imports(
    run, tmp_path, callee, variables
):
    assert run(1, callee, **variables) == ("1", True)
    (tmp_path / "logicgen" / "unrelated.py").write_text("from .caller import answer\n")
    assert run(1, callee, **variables) == ("1", False)
    assert run(2, callee, **variables) == ("2", True)


def test_a_wheel_which_holds_the_baselines_has_the_hash_of_a_checkout(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_PACKAGE", tmp_path)
    (tmp_path / "build.py").write_text("rows = 1\n")
    checkout = jit.package_hash.__wrapped__()
    (tmp_path / "baselines").mkdir()
    (tmp_path / "baselines" / "order.py").write_text("import torch\n")
    assert jit.package_hash.__wrapped__() == checkout
    (tmp_path / "verify.py").write_text("rows = 2\n")
    assert jit.package_hash.__wrapped__() != checkout
