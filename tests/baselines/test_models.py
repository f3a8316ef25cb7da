import itertools

import numpy as np
import pyarrow as pa
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from logicgen.baselines import evaluate, train  # noqa: E402
from logicgen.baselines.retrieval import embed_sentences  # noqa: E402
from logicgen.baselines.training import loop  # noqa: E402
from logicgen.baselines.training.checkpoint import load_model  # noqa: E402
from logicgen.baselines.training.loop import score  # noqa: E402
from logicgen.baselines.training.train import make_model, make_request  # noqa: E402
from tiny_encoders import ARCHITECTURES, save_tiny_encoder, sentences_of  # noqa: E402

from logicgen.errors import UsageError  # noqa: E402

VARIANTS = {
    "order": ("order", {"layers": 2, "width": 24}),
    "order-max": ("order", {"layers": 0, "pooling": "max"}),
    "order-mean": ("order", {"layers": 0, "pooling": "mean"}),
    "tied": ("joint-premise-order", {"tied": True}),
    "untied": ("joint-premise-order", {}),
    "bi-encoder": ("bi-encoder", {}),
    "joint": ("joint", {}),
}


@pytest.fixture(scope="module")
def encoders(small_sat, tmp_path_factory):
    sentences = sentences_of(small_sat)
    return {"compact": "compact"} | {
        name: save_tiny_encoder(name, sentences, tmp_path_factory.mktemp(name))
        for name in ARCHITECTURES
    }


def untrained(dataset, model, **flags):
    return make_model(dataset, make_request(dataset, model, flags))[0].eval()


def scores(model, rows):
    schema = pa.schema(
        {"premises": pa.list_(pa.string()), "hypothesis": pa.string(), "label": pa.int64()}
    )
    return score(model, model.prepare(pa.Table.from_pylist(rows, schema)))


@pytest.mark.parametrize("encoder", ["compact", *ARCHITECTURES])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_score_is_the_same_alone_in_a_batch_and_in_any_order_of_premises(
    small_sat, encoders, encoder, variant
):
    name, flags = VARIANTS[variant]
    model = untrained(small_sat, name, encoder=encoders[encoder], **flags)
    rows = small_sat.read("test").slice(0, 12).to_pylist()
    rows.insert(3, rows[0] | {"premises": []})
    together = scores(model, rows)
    assert together.std() > 1e-4
    alone = torch.cat([scores(model, [row]) for row in rows])
    backwards = scores(model, [row | {"premises": row["premises"][::-1]} for row in rows])
    torch.testing.assert_close(alone, together, rtol=1e-4, atol=1e-5)
    torch.testing.assert_close(backwards, together, rtol=1e-4, atol=1e-5)


def test_the_order_score_is_the_papers_formula_on_the_mean_of_berts_tokens(small_sat, encoders):
    model = untrained(small_sat, "order", encoder=encoders["bert"])
    assert [layer.out_features for layer in model.layers[::2]] == [1000]

    def embed(sentence):
        tokens = model.encoder.tokenizer(sentence, return_tensors="pt")
        return model.layers(model.encoder.network(**tokens).last_hidden_state[0].mean(0))

    rows = small_sat.read("test").slice(0, 6).to_pylist()
    for row, ours in zip(rows, scores(model, rows), strict=True):
        premises = torch.stack([embed(premise) for premise in row["premises"]]).min(0).values
        theirs = ((premises - embed(row["hypothesis"])).clamp(min=0) ** 2).sum()
        assert ours.item() == pytest.approx(theirs.item(), rel=1e-3, abs=1e-5)


def test_the_joint_encoder_classifies_the_first_token_of_the_pair(small_sat, encoders):
    model = untrained(small_sat, "joint", encoder=encoders["bert"])
    row = {"premises": ["Alice is brave.", "Alice is tall"], "hypothesis": "Alice is tall."}
    text = ("Alice is brave. Alice is tall .", row["hypothesis"])
    tokens = model.encoder.tokenizer(*text, return_tensors="pt", return_token_type_ids=True)
    expected = model.classify(model.encoder.network(**tokens).last_hidden_state[0, 0])
    torch.testing.assert_close(scores(model, [row | {"label": 1}]), expected.detach())


def test_the_margin_loss_pulls_entailed_rows_to_zero_and_pushes_the_rest_to_the_margin(small_sat):
    model = untrained(small_sat, "order", encoder="compact", margin=2)
    loss = model.loss(torch.tensor([0.25, 0.5, 3.0]), torch.tensor([1, 0, 0]))
    assert loss.item() == pytest.approx((0.25 + 1.5 + 0) / 3)


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_is_the_best_one_up_to_the_margin(small_sat, seed):
    model = untrained(small_sat, "order", encoder="compact")
    random = np.random.default_rng(seed)
    labels = torch.tensor(random.integers(0, 2, 60))
    values = torch.tensor(random.integers(0, 20, 60) / 10).float() + (1 - labels) * seed / 8
    model.calibrate(values, labels)
    best = max(((values <= limit) == labels).sum() for limit in torch.linspace(0, 1, 401))
    assert 0 <= model.threshold <= 1
    assert (model.predict(values) == labels).sum() == best


def test_only_an_untied_model_has_a_second_encoder(small_sat):
    tied, untied = (
        untrained(small_sat, "joint-premise-order", encoder="compact", tied=tied)
        for tied in (True, False)
    )
    assert len(list(untied.parameters())) == 2 * len(list(tied.parameters()))


@pytest.mark.parametrize(
    ("encoder", "variant"),
    [
        *zip(ARCHITECTURES, ["order", "joint", "bi-encoder", "untied"], strict=True),
        *itertools.product(["compact"], ["order", "joint", "bi-encoder", "tied"]),
    ],
)
def test_a_checkpoint_scores_as_the_model_did_when_it_was_trained(
    small_sat, encoders, tmp_path, encoder, variant
):
    name, flags = VARIANTS[variant]
    flags = flags | {"encoder": encoders[encoder], "max_steps": 3}
    checkpoint = train(small_sat, model=name, out=tmp_path / "run", **flags)
    model, (epoch,) = load_model(checkpoint), checkpoint.history["epochs"]
    rows = model.prepare(small_sat.read("validation"))
    assert model.loss(score(model, rows), rows.labels).item() == epoch["validation_loss"]
    result = evaluate(checkpoint, small_sat, splits="validation")
    assert result.splits["validation"]["accuracy"] == pytest.approx(epoch["validation_accuracy"])


@pytest.mark.parametrize(("architecture", "limit"), [("bert", 48), ("roberta", 46)])
def test_rows_too_long_are_left_out_and_counted(small_sat, tmp_path, caplog, architecture, limit):
    encoder = save_tiny_encoder(architecture, sentences_of(small_sat), tmp_path / "lm", 48)
    checkpoint = train(small_sat, model="joint", encoder=encoder, epochs=1, out=tmp_path / "run")

    def too_long(split):
        rows = small_sat.read(split).to_pylist()
        texts = (" ".join([*row["premises"], row["hypothesis"]]) for row in rows)
        return sum(len(text.replace(".", " .").split()) + 3 > limit for text in texts)

    assert 0 < checkpoint.history["left_out"]["train"] == too_long("train")
    assert f"Left out {too_long('train')} of the 600 train rows" in caplog.text
    test = evaluate(checkpoint, small_sat, splits="test").splits["test"]
    assert (test["left_out"], test["rows"]) == (too_long("test"), 200 - too_long("test"))


def test_leaving_a_row_out_does_not_shift_the_others(small_sat, encoders):
    rows = small_sat.read("test").slice(0, 4).to_pylist()
    long = rows[0] | {"premises": ["Alice is tall.", "Alice is tall or " * 100]}
    for name in ("order", "bi-encoder", "joint"):
        model = untrained(small_sat, name, encoder=encoders["bert"])
        torch.testing.assert_close(scores(model, [rows[0], long, *rows[1:]]), scores(model, rows))


def test_the_compact_encoder_tells_new_words_apart(small_sat):
    model = untrained(small_sat, "order", encoder="compact")
    sentences = ["Alice is zany.", "Alice is woolly.", "ALICE  is zany."]
    assert model.encoder.unknown_words(sentences) == ["woolly", "zany"]
    zany, woolly, shouted = embed_sentences(model, sentences)
    assert torch.allclose(zany, shouted, atol=1e-6)
    assert not torch.allclose(zany, woolly, atol=1e-2)


def test_a_folder_that_is_no_encoder_is_refused_before_anything_is_written(small_sat, tmp_path):
    with pytest.raises(UsageError, match=r"Cannot load the encoder.*--encoder compact"):
        train(small_sat, encoder=str(tmp_path), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("variant", ["order", "order-max", "untied", "bi-encoder", "joint"])
def test_training_works_in_bf16_as_on_a_gpu(small_sat, encoders, tmp_path, monkeypatch, variant):
    monkeypatch.setattr(loop, "precision", lambda _: torch.autocast("cpu", torch.bfloat16))
    name, flags = VARIANTS[variant]
    flags = flags | {"encoder": encoders["bert"], "max_rows": 20, "epochs": 1, "out": tmp_path}
    half = train(small_sat, model=name, **flags).history["epochs"][0]["loss"]
    monkeypatch.undo()
    full = train(small_sat, model=name, overwrite=True, **flags).history["epochs"][0]
    assert half != full["loss"] == pytest.approx(half, rel=0.1)
