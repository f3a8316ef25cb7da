import json
import shutil
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

torch = pytest.importorskip("torch")

from leaky_model import leak_labels  # noqa: E402
from logicgen.baselines import validate  # noqa: E402
from logicgen.baselines.encoders.compact import Compact, CompactPair  # noqa: E402
from logicgen.baselines.models.base import Examples  # noqa: E402
from logicgen.baselines.models.logit import Joint  # noqa: E402
from logicgen.baselines.models.order import Order  # noqa: E402
from logicgen.baselines.training import loop  # noqa: E402
from logicgen.baselines.validation import runs  # noqa: E402
from logicgen.baselines.validation.floors import TrainingRows, entailment_floors  # noqa: E402
from tiny_encoders import save_tiny_encoder, sentences_of  # noqa: E402

from logicgen.errors import UsageError  # noqa: E402


def fit_briefly(model, train, validation, schedule, **settings):
    return loop.fit(model, train, None, replace(schedule, max_steps=2, batch_size=16), **settings)


@pytest.fixture
def brief(monkeypatch):
    """Every run takes two steps. That finds no planted tell, so `faults` leaves those out."""
    monkeypatch.setattr(runs, "fit", fit_briefly)


@pytest.fixture
def as_if_large(monkeypatch):
    of = TrainingRows.of
    monkeypatch.setattr(TrainingRows, "of", lambda dataset: replace(of(dataset), count=50_000))


def faults(result):
    return [failure for failure in result.failures if not failure.startswith("planted")]


def test_sound_data_passes_and_the_card_shows_it(cli, sat_copy, small_sat):
    words = ["validate", sat_copy, "--profile", "quick", "--batch-size", 32]
    assert "Validation passed" in cli(*words).stdout
    report = json.loads((sat_copy / "validation.json").read_text("utf-8"))
    assert (report["passed"], report["digest"]) == (True, small_sat.digest)
    assert report["profile"] == "quick" and report["hardware"]["cores"] >= 1
    assert list(report["models"]) == ["order", "joint"]
    assert report["models"]["joint"]["training"]["schedule"]["batch_size"] == 32
    assert report["control"]["accuracy"] <= report["control"]["ceiling"] < 0.65
    assert "control" in (sat_copy / "README.md").read_text("utf-8")
    rows = {row[0]: row for row in report["table"]}
    assert rows["planted (joint)"][2] == "at least 90.0%" and rows["order"][3] == "100.0%"


def test_one_wrong_label_fails_before_any_training(cli, sat_copy):
    shard = next((sat_copy / "data").glob("train-*"))
    table = pq.read_table(shard)
    labels = table["label"].to_pylist()
    labels[7] = 1 - labels[7]
    place = table.column_names.index("label")
    column = pa.array(labels, table["label"].type)
    pq.write_table(table.set_column(place, table.field(place), column), shard)
    report = json.loads(cli("validate", sat_copy, "--json", code=1).stdout)
    assert not report["passed"] and not report["models"]
    assert "train row 7" in report["failures"][0]
    assert not json.loads((sat_copy / "validation.json").read_text("utf-8"))["passed"]


def test_a_floor_and_a_moved_score_each_fail_on_data_that_verifies(sat_copy, tmp_path, brief):
    result = validate(sat_copy, profile="quick", floors={"order": 0.99}, out=tmp_path / "old.json")
    assert result.report["verify"]["ok"] and not result
    assert ["order scores" in f and "floor of 99.0%" in f for f in faults(result)] == [True]
    assert not (sat_copy / "validation.json").exists()

    result.report["models"]["joint"]["balanced"] |= {"accuracy": 0.99, "interval": [0.98, 1.0]}
    result.path.write_text(json.dumps(result.report))
    again = validate(sat_copy, profile="quick", against=result.path)
    (failure,) = faults(again)
    assert failure.startswith("joint has moved too far from its earlier score, 99.0%")
    assert again.report["against"] == result.report["digest"]
    with pytest.raises(UsageError, match="profile quick"):
        validate(sat_copy, profile="paper", against=result.path)
    with pytest.raises(UsageError, match="of the encoder compact"):
        validate(sat_copy, profile="quick", encoder="compact-gated", against=result.path)
    result.report["models"]["joint"]["accuracy"] = 99
    result.path.write_text(json.dumps(result.report))
    with pytest.raises(UsageError, match=r"old\.json is damaged: .*accuracy.*at most 1"):
        validate(sat_copy, profile="quick", against=result.path)


def test_always_saying_no_fails_though_long_entailed_rows_are_left_out(
    sat_copy, monkeypatch, brief
):
    monkeypatch.setattr(CompactPair, "most_tokens", 50)
    monkeypatch.setattr(Joint, "predict", lambda model, scores: torch.zeros(len(scores)).long())
    result = validate(sat_copy, profile="quick", floors={"joint": 0.55})
    joint = result.report["models"]["joint"]
    assert joint["accuracy"] > 0.7 and f"{joint['rows'] / 200:.1%}" in str(result)
    assert result.failures[0] == "joint scores 50.0%, below its floor of 55.0%."
    assert result.failures[-1].startswith("planted (joint) scores 50.0%, below its floor of 90.0%")


def test_a_model_that_cannot_read_is_not_run_but_one_must_pass(sat_copy, monkeypatch, brief):
    monkeypatch.setattr(CompactPair, "most_tokens", 3)
    result = validate(sat_copy, profile="quick", floors={"joint": 0.45})
    assert not faults(result) and list(result.report["planted"]) == ["order"]
    assert ["joint", "not run: the rows are too long", "", "0.0%"] in result.report["table"]
    monkeypatch.setattr(Compact, "most_tokens", 3)
    none, joint, control = validate(sat_copy, profile="quick", floors={"joint": 0.6}).failures
    assert joint == "joint has to be run, but the rows are too long."
    assert "at least one must pass" in none and control.startswith("control")


def test_the_pretrained_encoder_is_judged_apart(
    small_sat, sat_copy, tmp_path, monkeypatch, brief, as_if_large
):
    monkeypatch.setattr(runs, "SMALL_BERT", str(tmp_path / "lm"))
    (tmp_path / "lm").mkdir()
    absent = validate(sat_copy, profile="quick")
    assert "cannot be downloaded" in str(absent) and "pretrained" not in "".join(absent.failures)
    save_tiny_encoder("bert", sentences_of(small_sat), tmp_path / "lm")
    result = validate(sat_copy, profile="quick")
    assert result.report["pretrained"]["training"]["flags"]["objective"] == "truth-table"
    assert result.failures[-1].startswith("pretrained") and "88.0%" in result.failures[-1]


def test_a_stopped_validation_resumes_to_the_same_scores(sat_copy, monkeypatch):
    steps, loss = [], Examples.loss

    def step(examples, model, rows):
        steps.append(rows.tolist())
        if len(steps) == 4:
            raise KeyboardInterrupt
        return loss(examples, model, rows)

    monkeypatch.setattr(Examples, "loss", step)
    monkeypatch.setattr(runs, "fit", partial(fit_briefly, save_every=0))
    with pytest.raises(KeyboardInterrupt):
        validate(sat_copy, profile="quick")
    assert not (sat_copy / "validation.json").exists()
    resumed = validate(sat_copy, profile="quick", max_tokens=10**6)
    # There are five runs of two steps, and only the step that was cut short is repeated.
    assert len(steps) == 11 and steps[4] == steps[3]
    whole = validate(sat_copy, profile="quick")
    assert len(steps) == 21 and resumed.report["table"] == whole.report["table"]


def test_the_control_catches_a_model_that_can_see_the_labels(sat_copy, monkeypatch, brief):
    leak_labels(monkeypatch)
    result = validate(sat_copy, profile="quick")
    assert result.report["models"]["order"]["accuracy"] == 1
    (failure,) = faults(result)
    assert failure.startswith("control") and "labels must be reaching the model" in failure


@pytest.mark.parametrize(
    ("strategy", "settings", "floors", "ceiling"),
    [
        ("sat", {}, {"order": 0.88, "joint": 0.70, "pretrained": 0.88}, None),
        ("sat", {"vocab_size": 500}, {"order": 0.55}, None),
        ("rp", {}, {"order": 0.55}, None),
        ("threshold", {"atoms": "8-10"}, {}, 0.65),
        ("rules", {"depth": 2}, {}, None),
    ],
)
def test_the_default_floors_follow_the_rows(built, strategy, settings, floors, ceiling):
    rows = TrainingRows.of(built(strategy, train=42, validation=0, test=0, **settings))
    few = entailment_floors(rows, "quick")
    assert (few.floors, few.ceiling) == ({}, None)
    many = entailment_floors(replace(rows, count=20_000), "quick")
    assert (many.floors, many.ceiling) == (floors, ceiling)


def test_on_pairs_a_score_far_from_chance_fails(
    small_pairs, tmp_path, monkeypatch, brief, as_if_large
):
    def run(**floors):
        return faults(validate(small_pairs, profile="quick", floors=floors, out=tmp_path))[0]

    leak_labels(monkeypatch)
    assert run().startswith("order scores 100.0%, above its ceiling")
    assert run(order=0.6).startswith("control")
    monkeypatch.setattr(Order, "predict", lambda model, scores: (scores > 0.5).long())
    assert run().startswith("order scores 0.0%, below its floor")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--floor 0.9", "order=0.88"),
        ("--floor ordr=0.9", "Did you mean 'order'"),
        ("--floor order=88", "at most 1"),
        ("--batch-size 0", "1 or more"),
        ("--profile quick --encoder ./nowhere", "Cannot load the encoder"),
        ("--profile fast", "quick, paper"),
        ("--against sat/manifest.json", "manifest.json"),
    ],
)
def test_wrong_flags_name_the_fix_and_write_nothing(cli, sat_copy, flags, message):
    assert message in cli("validate", sat_copy, *flags.split(), code=2).stderr
    assert not (sat_copy / "validation.json").exists()


def test_a_missing_shard_fails(sat_copy):
    shutil.rmtree(sat_copy / "data")
    assert "is missing" in validate(sat_copy).failures[0]


def test_a_report_never_replaces_another_file(sat_copy, cli):
    before = (sat_copy / "manifest.json").read_bytes()
    assert "would replace" in cli("validate", "sat", "--out", "sat/manifest.json", code=2).stderr
    assert (sat_copy / "manifest.json").read_bytes() == before
