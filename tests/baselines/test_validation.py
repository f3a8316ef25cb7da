import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

torch = pytest.importorskip("torch")

from leaky_model import leak_labels  # noqa: E402
from logicgen.baselines import validate  # noqa: E402
from logicgen.baselines.encoders.compact import Compact, CompactPair  # noqa: E402
from logicgen.baselines.models.logit import Joint  # noqa: E402
from logicgen.baselines.training import loop  # noqa: E402
from logicgen.baselines.validation import checks, plans, runs  # noqa: E402
from tiny_encoders import save_tiny_encoder, sentences_of  # noqa: E402

import logicgen  # noqa: E402
from logicgen.errors import UsageError  # noqa: E402


@pytest.fixture(autouse=True)
def one_short_pass(monkeypatch):
    monkeypatch.setattr(plans, "_QUICK_SENTENCES", 1_500)


@pytest.fixture
def no_tell(monkeypatch):
    """For tests of the other checks: the planted runs, and the steps that they need, take time."""
    monkeypatch.setattr(plans, "_LEAST_STEPS", 1)
    monkeypatch.setattr(checks, "PLANTED_FLOOR", 0)


def test_sound_data_passes_and_the_card_shows_it(cli, sat_copy, small_sat):
    assert "Validation passed" in cli("validate", sat_copy, "--profile", "quick").stdout
    report = json.loads((sat_copy / "validation.json").read_text("utf-8"))
    assert (report["passed"], report["digest"]) == (True, small_sat.digest)
    assert report["profile"] == "quick" and report["hardware"]["cores"] >= 1
    assert list(report["models"]) == ["order", "joint"]
    assert report["control"]["accuracy"] <= report["control"]["ceiling"] < 0.65
    assert "control" in (sat_copy / "README.md").read_text("utf-8")
    rows = {row[0]: row for row in report["table"]}
    assert rows["planted"][2] == "at least 90.0%" and rows["order"][3] == "100.0%"
    assert "cannot be downloaded" in rows["pretrained (taught truth values)"][1]


def test_the_same_rows_pass_against_their_own_report(sat_copy, small_sat, no_tell):
    validate(sat_copy, profile="quick")
    again = validate(sat_copy, profile="quick", against=sat_copy)
    assert again.passed and again.report["against"] == small_sat.digest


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


def test_a_floor_and_a_moved_score_each_fail_on_data_that_verifies(sat_copy, tmp_path, no_tell):
    result = validate(sat_copy, profile="quick", floors={"order": 0.99}, out=tmp_path / "old.json")
    assert result.report["verify"]["ok"] and not result
    assert ["order scores" in f and "floor of 99.0%" in f for f in result.failures] == [True]
    assert not (sat_copy / "validation.json").exists()

    del result.report["models"]["joint"]["balanced"]  # As in a report of 0.1.0.
    result.report["models"]["joint"] |= {"accuracy": 0.99, "interval": [0.98, 1.0]}
    result.path.write_text(json.dumps(result.report))
    (failure,) = validate(sat_copy, profile="quick", against=result.path).failures
    assert failure.startswith("joint has moved from 99.0%")
    with pytest.raises(UsageError, match="profile quick"):
        validate(sat_copy, profile="paper", against=result.path)
    with pytest.raises(UsageError, match="of the encoder compact"):
        validate(sat_copy, profile="quick", encoder="compact-gated", against=result.path)


def test_always_saying_no_fails_though_long_entailed_rows_are_left_out(sat_copy, monkeypatch):
    monkeypatch.setattr(CompactPair, "most_tokens", 50)
    monkeypatch.setattr(plans, "_LEAST_STEPS", 1)
    monkeypatch.setattr(Joint, "predict", lambda model, scores: torch.zeros(len(scores)).long())
    result = validate(sat_copy, profile="quick", floors={"joint": 0.55})
    joint = result.report["models"]["joint"]
    assert joint["accuracy"] > 0.7 and f"{joint['rows'] / 200:.1%}" in str(result)
    assert result.failures[0] == "joint scores 50.0%, below its floor of 55.0%."
    assert result.failures[-1].startswith("joint scores 50.0% with a planted tell")


def test_a_model_that_cannot_read_is_not_run_but_one_must_pass(sat_copy, monkeypatch, no_tell):
    monkeypatch.setattr(CompactPair, "most_tokens", 3)
    result = validate(sat_copy, profile="quick", floors={"joint": 0.45})
    assert result.passed and list(result.report["planted"]) == ["order"]
    assert ["joint", "not run: the rows are too long", "", "0.0%"] in result.report["table"]
    monkeypatch.setattr(Compact, "most_tokens", 3)
    unread, none = validate(sat_copy, profile="quick", floors={"joint": 0.6}).failures
    assert "cannot clear its floor" in unread and "at least one must pass" in none


def test_the_pretrained_encoder_is_judged_apart(small_sat, sat_copy, tmp_path, monkeypatch):
    encoder = save_tiny_encoder("bert", sentences_of(small_sat), tmp_path / "lm")
    monkeypatch.setattr("logicgen.baselines.options.SMALL_BERT", encoder)
    monkeypatch.setattr(plans, "_ENOUGH_ROWS", 100)
    monkeypatch.setattr(runs, "fit", lambda *arguments, **settings: loop.History())
    result = validate(sat_copy, profile="quick", batch_size=7)
    assert result.report["pretrained"]["training"]["flags"]["objective"] == "truth-table"
    assert result.report["models"]["joint"]["training"]["schedule"]["batch_size"] == 7
    assert result.failures[-1].startswith("pretrained scores") and "88.0%" in result.failures[-1]


def test_a_stopped_validation_resumes_to_the_same_scores(sat_copy, monkeypatch, no_tell):
    steps, real = [], loop._Run.step

    def step(run, *arguments):
        steps.append(run.history.steps)
        if len(steps) == 4:
            raise KeyboardInterrupt
        real(run, *arguments)

    monkeypatch.setattr(loop._Run, "step", step)
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(loop, "_SAVING_SHARE", float("inf"))
    with pytest.raises(KeyboardInterrupt):
        validate(sat_copy, profile="quick")
    assert not (sat_copy / "validation.json").exists()
    resumed = validate(sat_copy, profile="quick", max_tokens=10**6)
    # The second run, of two steps, goes on from its last one, and the first is not repeated.
    assert steps[:6] == [0, 1, 0, 1, 1, 0]
    taken = len(steps) - 1
    whole = validate(sat_copy, profile="quick")
    assert len(steps) == 2 * taken + 1 and resumed.report["table"] == whole.report["table"]


def test_the_control_catches_a_model_that_can_see_the_labels(sat_copy, monkeypatch, no_tell):
    leak_labels(monkeypatch)
    result = validate(sat_copy, profile="quick")
    assert result.report["models"]["order"]["accuracy"] == 1
    assert [failure.startswith("The control") for failure in result.failures] == [True]


@pytest.mark.parametrize(
    ("settings", "floors", "ceiling"),
    [
        ({"strategy": "sat"}, [0.88, 0.70], None),
        ({"strategy": "sat", "vocab_size": 500}, [0.55, None], None),
        ({"strategy": "rp"}, [0.55, None], None),
        ({"strategy": "twins"}, [None, None], 0.65),
    ],
)
def test_the_default_floors_follow_the_rows(tmp_path, monkeypatch, settings, floors, ceiling):
    dataset = logicgen.build(train=140, validation=0, test=0, out=tmp_path / "data", **settings)
    small = plans.entailment_plan(dataset, "quick").runs.values()
    assert [(run.floor, run.ceiling) for run in small] == [(None, None)] * 2
    monkeypatch.setattr(plans, "_ENOUGH_ROWS", 100)
    runs = plans.entailment_plan(dataset, "quick").runs.values()
    assert [(run.floor, run.ceiling) for run in runs] == [(floor, ceiling) for floor in floors]


@pytest.mark.parametrize(("accuracy", "failures"), [(0.30, 1), (0.49, 0), (0.60, 0), (0.90, 1)])
def test_where_chance_is_expected_a_score_far_from_it_fails(accuracy, failures):
    score = {"accuracy": accuracy, "interval": [accuracy - 0.01, accuracy + 0.01], "ceiling": 0.65}
    score["floor"] = checks.default_floor(score, 2)
    assert len(list(checks.check_model("order", score))) == failures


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
