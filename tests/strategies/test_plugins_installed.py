import importlib
import sys
from dataclasses import make_dataclass, replace
from pathlib import Path

import pyarrow as pa
import pytest
from tampering import rewrite

import logicgen
from logicgen.strategies import Column, Stratum, registry

pytestmark = pytest.mark.usefixtures("plugins")

SMALL = ["--train", 100, "--validation", 20, "--test", 20]


def test_a_plain_function_gets_flags_labels_balance_text_and_proofs(cli):
    cli("build", "--strategy", "chain", "--links", 7, *SMALL)
    assert logicgen.verify("data/chain").ok
    rows = logicgen.open_dataset("data/chain").read("train").to_pylist()
    assert {(row["strategy"], len(row["premises"])) for row in rows} == {("chain", 8)}
    assert sum(row["label"] for row in rows) == 50
    assert "--links" in cli("build", "--help").stdout


def test_worker_processes_find_the_plugin_and_give_the_same_rows(tmp_path):
    settings = {"strategy": "chain", "train": 5000, "validation": 0, "test": 20}
    one, two = (logicgen.build(workers=n, out=tmp_path / f"{n}", **settings) for n in (1, 2))
    assert one.digest == two.digest


def test_the_docs_show_the_plugin_that_is_tested():
    tests = Path(__file__).parents[1]
    assert (tests / "plugin/chains.py").read_text("utf-8") in (
        tests / "../docs/plugins.md"
    ).read_text("utf-8")


def test_a_dataset_has_the_union_of_its_parts_columns(cli, tmp_path):
    parts = (f'[[splits.train]]\nstrategy = "{name}"\nsize = 10\n' for name in ("sat", "careless"))
    (tmp_path / "mixed.toml").write_text("".join(parts), "utf-8")
    cli("build", "--recipe", "mixed.toml")
    rows = logicgen.open_dataset("data/mixed").read("train").to_pylist()
    nulls = {(row["strategy"], row["goal"] is None) for row in rows}
    assert nulls == {("sat", True), ("careless", False)}
    assert logicgen.verify("data/mixed").ok


def test_verify_runs_a_plugins_own_check_or_says_that_it_could_not(cli, tmp_path, plugin_site):
    cli("build", "--strategy", "careless", *SMALL, "--out", "d")
    rewrite(tmp_path / "d", lambda rows: rows["test"][0].update(goal=0))
    assert "goal is not the hypothesis" in cli("verify", "d", code=1).stdout
    sys.path.remove(str(plugin_site))
    registry._entries.cache_clear()
    assert "careless is not installed" in cli("verify", "d").stdout


def test_verify_says_that_columns_without_a_check_went_unchecked(cli, monkeypatch):
    careless = importlib.import_module("careless")
    monkeypatch.setattr(careless, "STRATEGY", replace(careless.STRATEGY, check=None))
    cli("build", "--strategy", "careless", *SMALL, "--out", "d")
    assert "careless has no check of its own columns" in cli("verify", "d").stdout


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("raise", "raised KeyError"),
        ("zero", "outside the vocabulary"),
        ("beyond", "outside the vocabulary"),
        ("empty", "1 to 32 literals"),
        ("long", "1 to 32 literals"),
        ("global-order", "other problems the second time"),
        ("global-random", "other problems the second time"),
    ],
)
def test_a_samplers_mistake_is_named(cli, tmp_path, mistake, words):
    result = cli("build", "--strategy", "careless", "--mistake", mistake, *SMALL, code=1)
    assert words in result.stderr and not (tmp_path / "data/careless").exists()


def test_a_sampler_that_never_succeeds_is_given_up(cli):
    flags = ["--strategy", "careless", "--mistake", "give-up", "--workers", 1]
    assert "too rare" in cli("build", *flags, code=2).stderr


def test_a_broken_plugin_is_an_error_only_where_it_is_needed(cli):
    for command in (["build", "--strategy", "broken"], ["strategies"]):
        assert "no_such_module" in cli(*command, code=1).stderr
    cli("preview", "--strategy", "sat")


def test_another_strategys_flag_is_refused(cli):
    assert (
        "chain cannot take --atoms" in cli("build", "--strategy=chain", "--atoms=5", code=2).stderr
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"options": make_dataclass("Options", [("size", int, 1)])}, "option named size"),
        ({"options": make_dataclass("Options", [("a", tuple[Path, ...], ())])}, "tuple of paths"),
        ({"options": make_dataclass("Options", [("a", "Missing", 1)])}, "cannot be found"),
        ({"columns": (Column("a", pa.uint8(), ""),)}, "of the type uint8"),
        ({"variants": ("a", "b")}, "not among its variants"),
        ({"strata": lambda *_: [Stratum((0, 1))]}, "with the labels"),
        ({"strata": lambda *_: [Stratum((0,)), Stratum((0,))]}, "same stratum twice"),
        ({"strata": lambda *_: [Stratum((0,), share=20_000)]}, "at most 10,000"),
    ],
)
def test_a_mistake_in_a_declaration_is_named(cli, monkeypatch, changes, words):
    chains = importlib.import_module("chains")
    monkeypatch.setattr(chains, "STRATEGY", replace(chains.STRATEGY, **changes))
    assert words in cli("build", "--strategy", "chain", code=1).stderr


def test_a_plugin_may_still_ask_for_pairs_by_the_switch():
    ours = replace(registry.load_strategy("threshold"), name="mine", members=1)
    rows = logicgen.preview(replace(ours, pairs=True), atoms=8, rows=2).rows
    assert rows[0]["pair"] == rows[1]["pair"] and {row["label"] for row in rows} == {0, 1}
