import itertools
import json

import pytest

torch = pytest.importorskip("torch")

from logicgen.baselines import evaluate, retrieval, retrieve, train  # noqa: E402
from logicgen.baselines.sentences import read_clauses  # noqa: E402

from logicgen.errors import UsageError  # noqa: E402

KNOWLEDGE = """Alice is witty.

If Alice is busy then Alice is brave.
Alice is polite or Alice is tidy.
Alice is busy.
Alice is not famous.
Alice is busy.
"""
# With this threshold the model accepts every set, so that only the solver tells them apart.
CREDULOUS = 1000


@pytest.fixture(scope="module")
def sat(built):
    return built("sat", train="30k", validation=1000, test=1000)


@pytest.fixture(scope="module")
def checkpoint(sat, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "order"
    # After one epoch the model may be still on its way up, by an amount that depends on the CPU.
    return train(sat, encoder="compact", epochs=2, batch_size=96, out=out)


@pytest.fixture
def premises(tmp_path):
    (tmp_path / "facts.txt").write_text(KNOWLEDGE, "utf-8")
    return tmp_path / "facts.txt"


def test_a_compact_order_model_beats_the_papers_accuracy_in_seconds(checkpoint, sat):
    assert evaluate(checkpoint, sat, splits="test").splits["test"]["accuracy"] > 0.928


def test_it_finds_both_premises_of_modus_ponens_and_no_more(cli, checkpoint, premises):
    words = ["retrieve", checkpoint.path, "--premises", premises]
    found = json.loads(cli(*words, "Alice is brave.", "--json").stdout)
    assert (found["entailed"], found["lines"], found["searched"]) == (True, [3, 5], 5)
    assert found["premises"] == ["If Alice is busy then Alice is brave.", "Alice is busy."]
    assert found["status"] == "proved" and "Proved" in cli(*words, "Alice is brave").stdout
    assert "finds no small set" in cli(*words, "Alice is famous.").stdout
    assert "finds no small set" in cli(*words, "Alice is brave.", "--max-size", 1).stdout
    assert "never saw 1 of the words, such as 'zany'" in cli(*words, "Alice is zany.").stderr


def test_the_search_goes_on_past_sets_that_the_solver_refutes(checkpoint, premises):
    found = retrieve(checkpoint, "Alice is brave.", premises=premises, threshold=CREDULOUS)
    assert (found.status, found.lines) == ("proved", [3, 5]) and found.refuted >= 5
    assert retrieve(checkpoint, "Alice is brave.", premises=premises, threshold=0).lines == [3, 5]
    none = retrieve(checkpoint, "Alice is polite.", premises=premises, threshold=CREDULOUS)
    assert (none.entailed, none.status, none.premises) == (False, "not found", [])
    assert none.refuted == 5 + 10 + 10


def test_a_set_that_cannot_be_read_is_called_unchecked(cli, checkpoint, premises):
    premises.write_text(f"{KNOWLEDGE}Alice is polite, they say.")
    words = ["retrieve", checkpoint.path, "--premises", premises, "--threshold", CREDULOUS]
    found = json.loads(cli(*words, "Alice is polite.", "--json").stdout)
    assert found["status"] == "unchecked"
    assert found["premises"] == found["unread"] == ["Alice is polite, they say."]
    assert "Unchecked" in cli(*words, "Is Alice witty?").stdout
    # A proof is preferred to a smaller set that is unchecked.
    assert json.loads(cli(*words, "Alice is brave.", "--json").stdout)["lines"] == [3, 5]


def test_a_checkpoint_keeps_the_wording_that_it_was_trained_on(built, tmp_path):
    (tmp_path / "forms.jinja").write_text('Wahr ist: {{ literals | join(" oder ") }}.')
    phrases = [f"Lampe {name} brennt,Lampe {name} ist aus" for name in "ABCDEFGHI"]
    (tmp_path / "words.csv").write_text("\n".join(["positive,negative", *phrases]))
    sizes = {"train": 20, "validation": 0, "test": 0}
    dataset = built("sat", templates=tmp_path, vocabulary=tmp_path / "words.csv", **sizes)
    run = train(dataset, encoder="compact", max_steps=1, out=tmp_path / "run").path
    facts = ["Lampe A ist aus.", "Wahr ist: Lampe A brennt oder Lampe B brennt.", "Bob is tall."]
    (tmp_path / "facts.txt").write_text("\n".join(facts))
    settings = {"premises": tmp_path / "facts.txt", "threshold": CREDULOUS}
    found = retrieve(run, "Wahr ist: Lampe B brennt.", **settings)
    assert (found.status, found.lines) == ("proved", [1, 2])


@pytest.mark.parametrize(
    ("sentence", "clause"),
    [
        ("Alice is not tall.", (-1,)),
        ("if Alice is tall, then Bob is not a baker", (-1, -4)),
        ("Whenever it rains, Alice is tall.", (-2, 1)),
        ("p1 → ¬p1", (-3, -3)),
        ("Someone is not tall.", None),
        ("Alice is not tall or rich.", None),
        ("Alice is tall and Bob is tall.", None),
        ("It does not rain.", None),
    ],
)
def test_without_a_stored_wording_only_sentences_with_one_meaning_are_read(sentence, clause):
    assert read_clauses([sentence], None, ["Alice is tall", "it rains", "p1"]) == [clause]


def test_a_file_is_embedded_again_only_if_it_or_the_model_changes(
    checkpoint, small_sat, premises, tmp_path, monkeypatch
):
    sizes, real = [], retrieval.embed_sentences

    def embed(model, sentences, *rest):
        sizes.append(len(sentences))
        return real(model, sentences, *rest)

    monkeypatch.setattr(retrieval, "embed_sentences", embed)
    first, again = (retrieve(checkpoint, "Alice is brave.", premises=premises) for _ in range(2))
    assert (sizes, first) == ([1, 5, 1], again)
    premises.write_text("Alice is brave.\nAlice is witty.\n", encoding="utf-16")
    assert retrieve(checkpoint, "Alice is brave.", premises=premises).lines == [1]
    other = train(small_sat, encoder="compact", max_steps=1, out=tmp_path / "other")
    retrieve(other, "Alice is brave.", premises=premises)
    assert sizes[3:] == [1, 2, 1, 2]


def test_wrong_input_names_the_fix_and_costs_no_file(checkpoint, small_sat, premises, tmp_path):
    with pytest.raises(UsageError, match="not a whole file of embeddings"):
        retrieve(checkpoint, "Alice is tall.", premises=premises, embeddings=premises)
    assert premises.read_text("utf-8") == KNOWLEDGE
    with pytest.raises(UsageError, match="hypothesis is empty"):
        retrieve(checkpoint, " ", premises=premises)
    joint = train(small_sat, model="joint", encoder="compact", max_steps=1, out=tmp_path / "joint")
    with pytest.raises(UsageError, match="--model order"):
        retrieve(joint, "Alice is tall.", premises=premises)
    premises.write_text("Alice is busy. " * 2000)
    with pytest.raises(UsageError, match="too long for the encoder"):
        retrieve(checkpoint, "Alice is tall.", premises=premises)
    premises.write_text("\n \n")
    with pytest.raises(UsageError, match="no sentences"):
        retrieve(checkpoint, "Alice is tall.", premises=premises)


@pytest.mark.parametrize("seed", range(0, 20, 2))
def test_the_search_finds_a_smallest_set_if_there_is_one(seed):
    terms = (torch.rand(8, 6 + seed, generator=torch.Generator().manual_seed(seed)) < 0.6).float()
    sets = (list(s) for size in range(1, 5) for s in itertools.combinations(range(8), size))
    smallest = next((members for members in sets if terms[members].amin(0).sum() == 0), [])
    found, _, lowest = retrieval.search(terms, 0.5, 4, [None] * 8, None)
    assert len(found) == len(smallest)
    assert (lowest == 0 == terms[found].amin(0).sum()) if found else lowest >= 1


def test_a_refuted_set_does_not_return_with_an_unreadable_sentence_added():
    terms = torch.tensor([[0.0, 0.0], [1.0, 1.0]])
    assert retrieval.search(terms, 0.5, 2, [(1,), None], (2,)) == ([], 1, 0)


def test_the_solver_tries_a_bounded_number_of_sets():
    clauses = [(atom,) for atom in range(2, 102)]
    found, refuted, _ = retrieval.search(torch.rand(100, 4), 10, 4, clauses, (1,))
    assert not found and 100 < refuted <= 100 + 3 * retrieval.MOST_TRIED
