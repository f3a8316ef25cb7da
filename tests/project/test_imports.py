import ast
import functools
import importlib.util
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import logicgen
from logicgen import baselines
from logicgen.jit import sources_of
from logicgen.strategies.registry import strategy_names

PACKAGE = Path(__file__).parents[2] / "logicgen"
LAYERS = """
    version errors decoding settings signatures progress files targets text_files tables jit
    interpreter rng executors metrics logic wording rows words problem puzzle strategies
    explanations proofs tasks recipe dataset hub sources verification shortcuts pipeline llm viewer
    benchmarking integrations publishing cli __main__
""".split()  # noqa: SIM905


@functools.cache
def nodes_of(file):
    return list(ast.walk(ast.parse(file.read_text("utf-8"))))


def imported_modules(file):
    package = ".".join(file.relative_to(PACKAGE.parent).parent.parts)
    for node in nodes_of(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way_and_never_reach_torch():
    wrong = []
    for file in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        layer = LAYERS.index(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        for module in imported_modules(file):
            top, inner, *_ = *module.split("."), None
            if (file.name, top) == ("tokens.py", "transformers"):
                continue  # Only --tokenizer loads it, as the next test shows.
            if top in ("torch", "transformers", "datasets") or (
                top == "logicgen" and inner not in LAYERS[: layer + 1]
            ):
                wrong.append(f"{file} imports {module}")
    assert wrong == []


def test_an_export_without_a_tokenizer_loads_no_library_of_models(small_sat, tmp_path):
    words = ["export", small_sat.path, "--format", "chat", "--limit", "2", "--out", tmp_path]
    command = [sys.executable, "-X", "importtime", "-m", "logicgen", *words]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "logicgen.llm.tokens" in imported and not imported & {"torch", "transformers"}


def test_the_compiled_cache_sees_every_import():
    for file in PACKAGE.rglob("*.py"):
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        paths = [PACKAGE.parent.joinpath(*name.split(".")) for name in imported_modules(file)]
        files = {each.with_suffix(".py") for path in paths for each in (path, path.parent)}
        ours = {each for each in files if each.is_file() and each.is_relative_to(PACKAGE)}
        assert ours <= sources_of(module.removesuffix(".__init__")), file


@pytest.mark.parametrize("package", [logicgen, baselines])
def test_no_module_shares_the_name_of_a_public_function_or_a_dataset(package):
    modules = {module.name for module in pkgutil.iter_modules(package.__path__)}
    assert not modules & {*package.__all__, *strategy_names()}


def test_only_strategies_and_the_papers_experiments_spell_a_strategys_name():
    allowed = re.compile(r"logicgen/strategies/|baselines/(experiments/|catalog\.py)")
    root, names = PACKAGE.parent, set(strategy_names())
    spelt = [
        f"{file}:{node.lineno}"
        for file in (*PACKAGE.rglob("*.py"), *root.glob("baselines/**/*.py"))
        if not allowed.match(file.relative_to(root).as_posix())
        for node in nodes_of(file)
        if isinstance(node, ast.Constant)
        and node.value in names
        # SimpleLogic's files have a column of this name.
        and (file.name, node.value) != ("external_rows.py", "rules")
        # A theory's file has a key of this name.
        and (file.name, node.value) != ("theory.py", "rules")
        # The logs of lm-eval have a key of this name.
        and (file.name, node.value) != ("prediction_files.py", "arguments")
        # The order model has an option of this name.
        and (file.relative_to(root).parts[0], node.value) != ("baselines", "threshold")
    ]
    assert spelt == []


def test_nothing_outside_the_strategies_imports_one_of_them():
    strategy = re.compile(
        r"logicgen\.strategies\.(sat|horn|grid|patterns|threshold|arguments|rules|scenarios|natlog|wordnet)"
    )
    for file in (*PACKAGE.rglob("*.py"), *PACKAGE.parent.glob("baselines/**/*.py")):
        if "strategies" not in file.parts:
            assert not any(map(strategy.match, imported_modules(file))), file


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "logicgen", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported and "build" in run.stdout and "train" in run.stdout
    assert not imported & {"numpy", "numba", "pyarrow", "torch", "jinja2", "huggingface_hub"}


def test_the_checker_shares_no_code_with_the_producer():
    """A checker may know the rows' columns, a wording, and where a strategy's data lies."""
    judge = set(imported_modules(PACKAGE / "rows" / "entailment_checks.py"))
    assert {name.rpartition(".")[0] for name in judge} == {
        "collections.abc",
        "typing",
        "pysat.solvers",
        "logicgen.rows.row_type",
    }
    known = ("logicgen.rows.", "logicgen.errors.")
    for file in (*PACKAGE.glob("rows/formula_*.py"), *PACKAGE.glob("rows/[pt]*_*.py")):
        ours = [name for name in imported_modules(file) if name.startswith(("logicgen.", "numba"))]
        assert [name for name in ours if not name.startswith(known)] == [], file
    checkers = list(PACKAGE.glob("strategies/*/checks.py"))
    families = {file.parent for file in PACKAGE.glob("strategies/*/__init__.py")}
    assert {file.parent for file in checkers} == families
    helpers = [*PACKAGE.glob("strategies/*/*_checks.py"), PACKAGE / "strategies/rules/chaining.py"]
    shared = r"errors|jit|settings|rows|wording\.frames"
    own = r"strategies\.\w+\.(\w+_checks|chaining|database|steps\.KINDS)"
    allowed = re.compile(rf"logicgen\.({shared}|{own})\b")
    for file in (*PACKAGE.glob("rows/quick/*.py"), *checkers, *helpers):
        ours = [name for name in imported_modules(file) if name.startswith("logicgen.")]
        assert [name for name in ours if not allowed.match(name)] == [], file
