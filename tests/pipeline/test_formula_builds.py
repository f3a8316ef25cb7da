"""Workers, rebuilding and publishing, for formulas and for a strategy object."""

import json
from dataclasses import make_dataclass, replace

import formula_plugin
import pytest
from hub_fixtures import add_report, release_at

import logicgen
from logicgen import LogicgenError
from logicgen.pipeline import cost_estimate
from logicgen.strategies import Problem, from_function, option, registry

SIZES = {"train": 36, "validation": 0, "test": 12}


@pytest.fixture(scope="module", params=["rules", "object"])
def settings(request):
    own = {"strategy": "rules", "depth": "2-3"}
    own = own if request.param == "rules" else {"strategy": formula_plugin.STRATEGY}
    return SIZES | own | {"domain": "machines"}


@pytest.fixture(scope="module")
def built(settings, tmp_path_factory):
    return logicgen.build(workers=1, out=tmp_path_factory.mktemp("built") / "data", **settings)


def test_worker_processes_give_the_same_rows(settings, built, tmp_path, monkeypatch):
    monkeypatch.setattr(cost_estimate.CostEstimate, "wants_processes", lambda *_: True)
    assert logicgen.build(workers=2, out=tmp_path / "two", **settings).digest == built.digest


def test_a_manifest_rebuilds_the_rows(settings, built, tmp_path):
    own = {} if settings["strategy"] == "rules" else {"strategy": settings["strategy"]}
    if own:
        with pytest.raises(LogicgenError, match="nested"):
            logicgen.build(from_manifest=built, out=tmp_path / "again")
    assert logicgen.build(from_manifest=built, out=tmp_path / "again", **own).digest == built.digest


def test_a_release_is_read_back(built, hub):
    add_report(built)
    logicgen.push(built, repo="logicgen/formulas", version="1.0.0")
    assert release_at(hub.repos["logicgen/formulas"]) == ("1.0.0", built.digest)
    assert "download" in hub.steps[hub.steps.index("tag") :]
    assert logicgen.verify("logicgen/formulas@v1.0.0").ok


@pytest.fixture
def install(monkeypatch):
    """Installs a strategy, for this test alone."""

    def add(strategy):
        entry = type("Entry", (), {"value": "here", "load": lambda _: strategy})()
        monkeypatch.setitem(registry._entries(), strategy.name, {entry})

    yield add
    registry.load_strategy.cache_clear()


def with_option(name, kind, default, language):
    """A strategy that has two premises only if its option has another value than the default."""
    options = make_dataclass("Options", [(name, kind, option(default, "Its own."))], frozen=True)

    def draw(rng, options, vocab_size):
        count = 1 + (getattr(options, name) != default)
        if language == "formulas":
            hypothesis, *premises = rng.sample(formula_plugin.FORMULAS, 1 + count)
            return Problem(premises, hypothesis)
        return Problem([[n] for n in rng.sample(range(1, 26), count)], [rng.between(1, 25)])

    return from_function(draw, name="zeta", summary="It has one option.", options=options)


@pytest.mark.parametrize(
    ("name", "default", "value", "language"),
    [("constructs", False, True, "clauses"), ("constructs", "near", "far", "formulas")],
)
def test_a_plugins_option_may_have_the_name_of_another_strategys(
    name, default, value, language, install, cli, tmp_path
):
    install(with_option(name, type(value), default, language))
    sizes = {"train": 4, "validation": 0, "test": 0}
    own = [f"--{name}", *[value] * (value is not True)]
    flags = [f"--{split}={rows}" for split, rows in sizes.items()]
    setting = f"{name} = {json.dumps(value)}\n"
    recipes = {"top": setting, "part": f"[[splits.train]]\n{setting}"}
    for recipe, text in recipes.items():
        (tmp_path / f"{recipe}.toml").write_text(f'strategy = "zeta"\n{text}')
    cli("build", "--strategy", "zeta", *own, *flags, "--out", "flag")
    cli("build", "--recipe", "top.toml", *flags, "--out", "top")
    cli("build", "--recipe", "part.toml", "--train=4", "--out", "part")
    cli("build", "--from-manifest", "flag/manifest.json", "--out", "again")
    rows = logicgen.build("zeta", out="python", **sizes, **{name: value}).read("train")
    assert set(map(len, rows["premises"].to_pylist())) == {2}
    for folder in ("flag", "top", "part", "again"):
        assert logicgen.open_dataset(folder).read("train") == rows


@pytest.mark.parametrize("choice", [["--strategy", "rules"], ["--recipe", "rules.toml"]])
def test_such_a_plugin_leaves_our_flags_as_they_are(choice, install, cli, tmp_path):
    install(replace(with_option("constructs", bool, False, "clauses"), name="alpha"))
    (tmp_path / "rules.toml").write_text('strategy = "rules"')
    flags = "--domain people --domain access --constructs cases --constructs modus_ponens --depth 2"
    cli("build", *choice, *flags.split(), "--train=3", "--validation=0", "--test=0")
    manifest = logicgen.open_dataset("data/rules").manifest
    assert [domain.name for domain in manifest.wording.domains] == ["people", "access"]
    assert "modus_ponens" in str(manifest.recipe) and "cases" in str(manifest.recipe)
