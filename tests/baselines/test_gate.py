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
    "relay": {"train": 36, "validation": 0, "test": 18, "depth": 8},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A release's rows, but few of them."""
    folder = tmp_path_factory.mktemp("releases")

    def build(name):
        sizes = SMALL.get(name, {"train": 84, "validation": 0, "test": 42})
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("WNSEARCHDIR", str(write_wordnet(folder / "dict")))
            return logicgen.build(**ENTRIES[name].build | sizes, out=folder / name, resume=True)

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
    return loop.fit(model, runs._shuffled(train), *data, **settings)


def cases(*learners, always=()):
    """Only training takes time, so those that train are opt-in on the datasets of long rows."""
    return [
        pytest.param(
            name,
            learner,
            marks=[pytest.mark.xdist_group(f"gate-{name}")]
            + [pytest.mark.slow] * (learner not in always and name not in ("sat", "natlog")),
        )
        for name in ENTRIES
        for learner in learners
    ]


@pytest.mark.parametrize(
    ("name", "learner"), cases(untrained, constant, shuffled, always=(untrained, constant))
)
def test_each_model_fails_if_it_has_not_learned(name, learner, built, tmp_path, monkeypatch):
    dataset, floors = built(name), ENTRIES[name].floors["quick"]
    monkeypatch.setenv("WNSEARCHDIR", str(dataset.path.with_name("dict")))
    monkeypatch.setattr(runs, "fit", learner)
    result = validate(dataset, profile="quick", floors=floors, out=tmp_path)
    assert result.report["verify"]["ok"] and not result.passed
    assert {failure.split()[0] for failure in result.failures} >= set(floors)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["twins", "cases", "rules", "relay", "threshold"])
def test_the_real_models_find_the_tell_in_the_same_few_rows(name, built, tmp_path):
    result = validate(built(name), profile="quick", floors={"order": 0, "joint": 0}, out=tmp_path)
    assert list(result.report["planted"]) == ["order", "joint"] and result.failures == []
