"""The truth-table objective, and the other ways to train an order model."""

import json

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from logicgen.baselines import evaluate, train  # noqa: E402
from logicgen.baselines.models.base import Examples  # noqa: E402
from logicgen.baselines.options import Schedule  # noqa: E402
from logicgen.baselines.training import loop  # noqa: E402
from logicgen.baselines.training.checkpoint import load_model  # noqa: E402
from logicgen.baselines.training.train import TrainingData, make_model, make_request  # noqa: E402
from logicgen.baselines.training.truth_values import interpretations  # noqa: E402
from tiny_encoders import save_tiny_encoder, sentences_of  # noqa: E402

import logicgen  # noqa: E402
from logicgen.errors import LogicgenError  # noqa: E402

TAUGHT = {"encoder": "compact-gated", "objective": "truth-table"}


@pytest.fixture(scope="module")
def bert(small_sat, tmp_path_factory):
    return save_tiny_encoder("bert", sentences_of(small_sat), tmp_path_factory.mktemp("lm"))


def prepared(dataset, model="order", **flags):
    network, _ = make_model(dataset, make_request(dataset, model, flags))
    return network, TrainingData.read(network, dataset, 60).train


def test_each_premise_is_taught_the_value_of_its_own_clause(small_sat):
    model, examples = prepared(small_sat, **TAUGHT)
    true = interpretations(small_sat.manifest.vocabulary, model.coordinates)
    rows = small_sat.read("train").slice(0, 60).to_pylist()
    expected = [
        np.any([true[abs(literal) - 1] == (literal > 0) for literal in clause], axis=0)
        for row in rows
        for clause in row["premise_clauses"]
    ]
    assert np.array_equal(examples.targets(torch.arange(len(examples))), expected)
    texts = model.encoder.tokenize([text for row in rows for text in row["premises"]])
    taught = examples.inputs.tokens.padded(examples.labels.numpy(), 0)[0]
    assert torch.equal(taught, texts.padded(np.arange(len(examples)), 0)[0])


def test_atoms_that_share_words_get_nearly_unrelated_values_in_any_vocabulary():
    phrases = [f"{name} is {trait}" for name in ("Al", "Bo", "Cy") for trait in "abcdefgh"]
    values = interpretations(phrases, 512)
    agreement = (values[:, None] == values).mean(2)[np.triu_indices(len(phrases), 1)]
    assert agreement.min() > 0.3 and agreement.max() < 0.7
    assert np.array_equal(interpretations(phrases[::-1], 512), values[::-1])


def test_truth_values_teach_entailment_and_the_model_is_marked_for_good(cli, tmp_path):
    small = {"atoms": "2-3", "vocab_size": 3, "literals": "1-2", "premises": "1-4"}
    dataset = logicgen.build(train=800, validation=100, test=100, out=tmp_path / "data", **small)
    first = train(dataset, epochs=12, out="first", **TAUGHT)
    result = evaluate(first, dataset, splits="test")
    assert result.splits["test"]["accuracy"] > 0.95 and "more supervision" in str(result)

    second = cli("train", dataset.path, "--init", "first", "--max-steps", 1, "--json").stdout
    assert json.loads(second)["settings"]["options"]["objective"] == "margin"
    assert evaluate("runs/order", dataset, splits="test").saw_truth_values
    plain = train(dataset, encoder="compact", max_steps=1, out="plain")
    assert not evaluate(plain, dataset, splits="test").saw_truth_values


def test_a_taught_model_scores_rows_that_have_only_text(small_sat, bert, tmp_path):
    flags = {"encoder": bert, "objective": "truth-table", "max_steps": 2}
    model = load_model(train(small_sat, out=tmp_path / "run", **flags))
    table = small_sat.read("test", ["premises", "hypothesis", "label"])
    assert len(loop.score(model, model.read(table, "test"))) == len(table)


@pytest.mark.parametrize(("layers", "kinds"), [(1, "Linear"), (2, "Linear ReLU Linear")])
def test_the_authors_variant_follows_their_code(small_sat, bert, layers, kinds):
    flags = {"encoder": bert, "variant": "authors"}
    model, schedule = make_model(
        small_sat, make_request(small_sat, "order", flags | {"layers": layers})
    )
    assert [type(layer).__name__ for layer in model.layers] == kinds.split()
    assert (schedule.batch_size, schedule.epochs, schedule.clip) == (16, 30, 0)
    text = "Alice is tall."
    states = model.eval().encoder.network(**model.encoder.tokenizer(text, return_tensors="pt"))
    ours = model.embed(model.encoder.tokenize([text]), np.arange(1))
    torch.testing.assert_close(ours, model.layers(states.last_hidden_state[:, 0]))
    assert make_model(small_sat, make_request(small_sat, "joint", flags))[1].batch_size == 8


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--objective truth-table --head relu", "needs the sigmoid head"),
        ("--objective truth-table --layers 2", "Leave out --layers"),
        ("--objective truth-table --model joint", "option of the model joint '--objective'"),
        ("--variant authors --encoder compact", "Leave out --variant"),
        ("--max-tokens 0", "1 or more"),
    ],
)
def test_flags_that_do_not_go_together_name_the_fix(cli, small_sat, flags, message):
    assert message in cli("train", small_sat.path, *flags.split(), code=2).stderr


def test_formulas_have_no_truth_table(cli, small_trios):
    refused = cli("train", small_trios.path, "--objective", "truth-table", code=2)
    assert "needs clauses" in refused.stderr


def test_the_likelihood_pushes_hardest_where_the_margin_loss_gives_up(small_sat):
    def pushes(objective):
        model, _ = prepared(small_sat, encoder="compact", objective=objective)
        gaps = torch.tensor([0.03, 0.9], requires_grad=True)
        model.loss(gaps.square(), torch.zeros(2)).backward()
        return (-gaps.grad).tolist()

    (near, far), (small, large) = pushes("likelihood"), pushes("margin")
    assert near > 10 * far > 0 and large > 10 * small > 0


def test_easy_rows_come_first_and_all_rows_in_the_end(small_sat):
    _, examples = prepared(small_sat, encoder="compact")
    easy = loop._EasyRows(examples, Schedule(easy_first=0.5, batch_size=500), 200)
    assert examples.sizes[easy.draw(0)].max() == 1
    assert examples.sizes[easy.draw(99)].max() == examples.sizes.max() and easy.steps == 100


@pytest.mark.parametrize("name", ["order", "joint", "bi-encoder"])
@pytest.mark.parametrize("budget", [1, 70, 300])
def test_a_budget_of_tokens_keeps_the_gradient_and_stores_less(small_sat, bert, name, budget):
    def step(**flags):
        model, examples = prepared(small_sat, name, encoder=bert, **flags)
        stored = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: stored.append(t) or t, lambda t: t):
            loss = examples.loss(model.eval(), torch.arange(16))
        loss.backward()
        activations = sum(t.numel() for t in stored if t.dim() > 2)
        return [weight.grad for weight in model.parameters()], activations

    (whole, many), (split, few) = step(), step(max_tokens=budget)
    torch.testing.assert_close(split, whole, rtol=1e-3, atol=1e-4)
    assert few < many / 4


def test_running_out_of_memory_names_the_flag(small_sat, tmp_path, monkeypatch):
    monkeypatch.setattr(Examples, "loss", lambda *arguments: torch.empty(2**60, dtype=torch.int8))
    with pytest.raises(LogicgenError, match=r"Out of memory.*--max-tokens"):
        train(small_sat, encoder="compact", out=tmp_path / "run")
