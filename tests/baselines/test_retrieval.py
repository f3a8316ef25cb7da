import itertools
import json

import pytest

torch = pytest.importorskip("torch")

from logicgen.baselines import evaluate, retrieval, retrieve, train  # noqa: E402

import logicgen  # noqa: E402
from logicgen.errors import UsageError  # noqa: E402

KNOWLEDGE = """Alice is musical.

If Alice is tall then Alice is brave.
Alice is polite or Alice is sleepy.
Alice is tall.
Alice is not famous.
Alice is tall.
"""

pytestmark = pytest.mark.xdist_group("retrieval")


@pytest.fixture(scope="module")
def sat(tmp_path_factory):
    out = tmp_path_factory.mktemp("data") / "sat"
    return logicgen.build(train="30k", validation=1000, test=1000, out=out)


@pytest.fixture(scope="module")
def checkpoint(sat, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "order"
    return train(sat, encoder="compact", epochs=1, batch_size=96, out=out)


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
    assert found["premises"] == ["If Alice is tall then Alice is brave.", "Alice is tall."]
    assert "finds no small set" in cli(*words, "Alice is famous.").stdout
    assert "finds no small set" in cli(*words, "Alice is brave.", "--max-size", 1).stdout
    assert "never saw 1 of the words, such as 'zany'" in cli(*words, "Alice is zany.").stderr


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
    premises.write_text("\n \n")
    with pytest.raises(UsageError, match="no sentences"):
        retrieve(checkpoint, "Alice is tall.", premises=premises)


@pytest.mark.parametrize("seed", range(20))
def test_the_search_finds_a_smallest_set_if_there_is_one(seed):
    terms = (torch.rand(8, 6 + seed, generator=torch.Generator().manual_seed(seed)) < 0.6).float()
    sets = (list(s) for size in range(1, 5) for s in itertools.combinations(range(8), size))
    smallest = next((members for members in sets if terms[members].amin(0).sum() == 0), [])
    found, score = retrieval.smallest_set(terms, 0.5, 4)
    assert len(found) == len(smallest)
    assert (score == 0 == terms[found].amin(0).sum()) if found else score >= 1
