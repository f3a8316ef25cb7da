import json
from functools import partial

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

import filelock  # noqa: E402
from logicgen.baselines import evaluate, train  # noqa: E402
from logicgen.baselines.models.base import Examples  # noqa: E402
from logicgen.baselines.options import Schedule  # noqa: E402
from logicgen.baselines.training import loop  # noqa: E402
from logicgen.baselines.training.checkpoint import load_model  # noqa: E402
from tiny_encoders import save_tiny_encoder, sentences_of  # noqa: E402

import logicgen  # noqa: E402
from logicgen.errors import LogicgenError, UsageError  # noqa: E402

BRIEF = {"encoder": "compact", "max_steps": 2}


def weights(checkpoint):
    return (checkpoint.path / "model.safetensors").read_bytes()


def test_the_seed_decides_the_weights(small_sat, tmp_path):
    first, again, other = (
        weights(train(small_sat, out=tmp_path / str(n), seed=seed, **BRIEF))
        for n, seed in enumerate([1, 1, 2])
    )
    assert first == again != other


def test_a_pretrained_encoder_gets_the_papers_schedule(small_sat, tmp_path):
    encoder = save_tiny_encoder("bert", sentences_of(small_sat), tmp_path / "lm")
    schedule = train(small_sat, encoder=encoder, max_steps=1, out=tmp_path / "a").settings[
        "schedule"
    ]
    assert (schedule["learning_rate"], schedule["warmup"]) == (2e-5, 0.067)
    assert 8 <= schedule["batch_size"] <= 32


def test_the_rate_rises_through_the_warm_up_and_then_falls():
    rates = [loop.learning_rate(Schedule(learning_rate=1, warmup=0.2), n, 10) for n in range(10)]
    assert rates == [0.5, 1, 1, *(n / 8 for n in range(7, 0, -1))]


@pytest.mark.parametrize("stop", [2, 4, 6])
def test_a_stopped_run_resumes_to_the_same_weights(small_sat, tmp_path, monkeypatch, stop):
    # BERT has dropout, so the random state has to survive too. An epoch is four steps.
    encoder = save_tiny_encoder("bert", sentences_of(small_sat), tmp_path / "lm")
    flags = {"encoder": encoder, "width": 8, "max_rows": 64, "batch_size": 16, "epochs": 2}
    whole = train(small_sat, out=tmp_path / "whole", **flags)
    steps, loss = [], Examples.loss

    def step(examples, model, rows):
        steps.append(rows.tolist())
        if len(steps) == stop + 1:
            raise KeyboardInterrupt
        return loss(examples, model, rows)

    monkeypatch.setattr(Examples, "loss", step)
    monkeypatch.setattr("logicgen.baselines.training.train.fit", partial(loop.fit, save_every=0))
    with pytest.raises(KeyboardInterrupt):
        train(small_sat, out=tmp_path / "run", **flags)
    with pytest.raises(UsageError, match="has not ended"):
        evaluate(tmp_path / "run", small_sat)
    resumed = train(small_sat, out=tmp_path / "run", **flags)
    assert len(steps) == 9 and steps[stop] == steps[stop + 1]
    assert weights(resumed) == weights(whole)
    assert resumed.history["epochs"] == whole.history["epochs"]
    assert not (resumed.path / "resume.safetensors").exists()


def test_training_stops_early_and_keeps_the_epoch_with_the_least_validation_loss(
    small_sat, tmp_path
):
    flags = {"encoder": "compact", "max_rows": 50, "epochs": 200, "patience": 2, "warmup": 0}
    checkpoint = train(small_sat, model="joint", out=tmp_path / "run", **flags)
    losses = [epoch["validation_loss"] for epoch in checkpoint.history["epochs"]]
    assert len(losses) == losses.index(min(losses)) + 3 < 200
    model = load_model(checkpoint)
    rows = model.prepare(small_sat.read("validation").slice(0, 10))
    assert model.loss(loop.score(model, rows), rows.labels).item() == min(losses)


def test_a_second_stage_starts_from_the_first_and_remembers_its_atoms(small_sat, tmp_path, caplog):
    wider = logicgen.build(vocab_size=30, train=300, validation=0, test=100, out=tmp_path / "wide")
    first = train(small_sat, layers=1, width=8, out=tmp_path / "first", **BRIEF)
    result = evaluate(first, wider, splits=["test"])
    assert result.splits["test"]["unseen_atoms"] == 5
    assert wider.manifest.vocabulary[29] in result.warnings[0] and "never saw" in caplog.text

    second = train(wider, init=first, learning_rate=0, epochs=1, out=tmp_path / "second")
    assert weights(second) == weights(first)
    assert not evaluate(second, wider).warnings
    with pytest.raises(UsageError, match="--layers comes from"):
        train(wider, init=first, layers=2, out=tmp_path / "third")
    with pytest.raises(UsageError, match="both name"):
        train(wider, init=first, out=first.path, overwrite=True)


def test_a_score_on_new_sentence_forms_says_so(small_sat, built, tmp_path):
    checkpoint = train(small_sat, out=tmp_path / "run", **BRIEF)
    assert "never saw" not in str(evaluate(checkpoint, small_sat))
    result = evaluate(
        checkpoint, built("sat", templates="varied-2", train=0, validation=0, test=40)
    )
    assert result.splits["test"]["unseen_atoms"] == 0 < result.splits["test"]["unseen_words"]
    assert "a score on new wording" in str(result) and "words that the model" in result.warnings[0]


def test_a_run_is_validated_on_rows_like_its_training_rows(tmp_path):
    sizes = {"train": 100, "validation": 20, "test": 0}
    dataset = logicgen.build(recipe="paper-rp", out=tmp_path / "rp", **sizes)
    splits = train(dataset, out=tmp_path / "run", **BRIEF).history["splits"]
    assert splits == {"train": ["train"], "validation": ["validation_rp"]}


def test_a_given_threshold_is_used_and_can_be_changed_afterwards(small_sat, tmp_path):
    checkpoint = train(small_sat, threshold=1000, out=tmp_path / "run", **BRIEF)

    def recall(**flags):
        kinds = evaluate(checkpoint, small_sat, splits="test", **flags).splits["test"]["by"]["kind"]
        return kinds["restated"]["recall"]

    assert recall(threshold=0) < recall() == 1


def test_an_earlier_run_and_other_files_are_never_lost(small_sat, tmp_path):
    out = tmp_path / "run"
    before = weights(train(small_sat, out=out, **BRIEF))
    (out / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match=r"other settings \(seed\).*--overwrite"):
        train(small_sat, out=out, seed=1, **BRIEF)
    with pytest.raises(UsageError, match="--max-rows"):
        train(small_sat, out=out, overwrite=True, max_rows=0, **BRIEF)
    with filelock.FileLock(out / ".lock"), pytest.raises(UsageError, match="Another run"):
        train(small_sat, out=out, overwrite=True, **BRIEF)
    with pytest.raises(UsageError, match="is not a checkpoint"):
        train(small_sat, out=tmp_path, overwrite=True, **BRIEF)
    assert weights(train(small_sat, out=out, **BRIEF)) == before
    assert weights(train(small_sat, out=out, seed=1, overwrite=True, **BRIEF)) != before
    assert (out / "notes.txt").read_text("utf-8") == "mine"


def test_a_run_that_diverges_says_so(small_sat, tmp_path):
    with pytest.raises(LogicgenError, match="diverged"):
        train(small_sat, encoder="compact", weight_decay=1e38, out=tmp_path / "run")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("checkpoint.json", "{", "damaged"),
        ("checkpoint.json", "[]", "not a checkpoint"),
        ("checkpoint.json", '{"format_version": 1}', "damaged"),
        ("checkpoint.json", '{"format_version": 2}', "Upgrade logicgen"),
        ("checkpoint.json", '{"format_version": 1, "settings": {"model": 3}}', "model is 3"),
        ("model.safetensors", "junk", "damaged"),
        ("assets/words.json", "3", "damaged"),
    ],
)
def test_a_damaged_checkpoint_gets_a_message(small_sat, tmp_path, file, content, message):
    checkpoint = train(small_sat, out=tmp_path / "run", max_rows=20, **BRIEF)
    (checkpoint.path / file).write_text(content, "utf-8")
    with pytest.raises(UsageError, match=message):
        evaluate(checkpoint, small_sat)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model ordr", "Did you mean 'order'"),
        ("--model ntn", "model for entailment rows"),
        ("--model joint --layers 1", "option of the model joint '--layers'"),
        ("--model bi-encoder --tied", "option of the model bi-encoder '--tied'"),
        ("--layers 3", "at most 2"),
        ("--epochs 0", "1 or more"),
        ("--pooling sum", "mean, max"),
        ("--init nowhere", "not a checkpoint"),
    ],
)
def test_wrong_flags_name_the_fix(cli, small_sat, flags, message):
    assert message in cli("train", small_sat.path, *flags.split(), code=2).stderr


def test_the_commands_train_and_then_evaluate(cli, small_sat):
    trained = cli("train", small_sat.path, "--encoder", "compact", "--max-steps", 2, "--json")
    assert json.loads(trained.stdout)["history"]["steps"] == 2
    assert "Training" in trained.stderr
    result = json.loads(cli("evaluate", "runs/order", small_sat.path, "--json").stdout)
    assert list(result["splits"]) == ["train", "validation", "test"]
    assert {"strategy", "kind", "depth"} <= set(result["splits"]["test"]["by"])
    assert (
        "kind inferred" in cli("evaluate", "runs/order", small_sat.path, "--split", "test").stdout
    )
