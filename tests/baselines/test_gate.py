"""Models that cannot have learned fail `validate`, on every dataset that we release."""

from dataclasses import replace

import pytest
from hub_fixtures import ROOT
from relation_cases import write_wordnet
from release_list import read_entries

torch = pytest.importorskip("torch")

from logicgen.baselines import validate  # noqa: E402
from logicgen.baselines.models.relation import NN, NTN  # noqa: E402
from logicgen.baselines.training import loop  # noqa: E402
from logicgen.baselines.validation import runs  # noqa: E402

import logicgen  # noqa: E402

ENTRIES = {entry.name: entry for entry in read_entries(ROOT / "hub_scripts" / "releases.toml")}
SMALL = {
    "natlog": {"terms": 30, "entities": 3},
    "wordnet": {},
    "patterns": {"train": 72, "validation": 0, "test": 48},
    "relay": {"train": 360, "validation": 0, "test": 42, "depth": 4},
}


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Builds a few of a release's rows."""
    monkeypatch.setenv("WNSEARCHDIR", str(write_wordnet(tmp_path / "dict")))

    def build(name):
        sizes = SMALL.get(name, {"train": 84, "validation": 0, "test": 42})
        return logicgen.build(**ENTRIES[name].build | sizes, workers=1, out=tmp_path / name)

    return build


@pytest.fixture(autouse=True)
def short_schedules(monkeypatch):
    for kind in (NN, NTN):
        monkeypatch.setattr(kind, "sets_schedule", replace(kind.sets_schedule, epochs=60))


def untrained(model, *data, **settings):
    return loop.History()


def constant(model, train, *data, **settings):
    commonest = train.labels.mode().values
    model.predict = lambda scores: commonest.expand(len(scores))
    return loop.History()


def shuffled(model, train, *data, **settings):
    order = torch.randperm(len(train), generator=torch.Generator().manual_seed(1))
    return loop.fit(model, replace(train, labels=train.labels[order]), *data, **settings)


RELEASES = [
    pytest.param(name, marks=[pytest.mark.slow] * (name not in ("sat", "natlog")))
    for name, entry in ENTRIES.items()
    if entry.floors["quick"]  # No model is trained on puzzles.
]


@pytest.mark.parametrize("name", RELEASES)
@pytest.mark.parametrize("learner", [untrained, constant, shuffled])
def test_each_model_fails_if_it_has_not_learned(name, learner, release, tmp_path, monkeypatch):
    floors = ENTRIES[name].floors["quick"]
    monkeypatch.setattr(runs, "fit", learner)
    result = validate(release(name), profile="quick", floors=floors, out=tmp_path)
    assert result.report["verify"]["ok"] and not result.passed
    for model in floors:
        assert any(f.startswith((model, f"planted ({model})")) for f in result.failures)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["arguments", "rules", "relay", "threshold"])
def test_the_real_models_find_the_tell_in_the_same_few_rows(name, release, tmp_path):
    result = validate(release(name), profile="quick", floors={"order": 0, "joint": 0}, out=tmp_path)
    assert list(result.report["planted"]) == ["order", "joint"] and result.failures == []
