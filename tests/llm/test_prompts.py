"""The wordings of prompts, and the notes that a short one carries."""

import re
import statistics
from collections import defaultdict

import pyarrow as pa
import pytest
from corpus_cases import columns_of, read_records, rows_by_id

import logicgen
from logicgen.llm.notes import notes_needed, notes_of
from logicgen.llm.prompts import Style, load_prompt
from logicgen.tasks import make_task
from logicgen.wording.formulas.wording import load_formula_wording

CHOICES = ["entailment", "three-way", "verdict"]


@pytest.fixture
def exported(small_arguments, tmp_path):
    def run(format="prompts", split="train", **settings):
        settings |= {"split": split, "out": tmp_path, "overwrite": True}
        return read_records(logicgen.export(small_arguments, format=format, **settings))

    return run


def frames(dataset, records, split):
    """By trio, what its prompts say beside the sentences and their notes."""
    rows, found = rows_by_id(dataset, split=split), defaultdict(set)
    notes = [note.text for note in notes_of(dataset.manifest.wording)]
    for record in records:
        row, text = rows[record["id"]], record["prompt"]
        numbered = [f"{n}. {premise}\n" for n, premise in enumerate(row["premises"], 1)]
        assert "".join(numbered) in text and f"Hypothesis: {row['hypothesis']}\n" in text
        for piece in (*numbered, row["hypothesis"], *notes):
            text = text.replace(piece, "", 1)
        found[row["trio"]].add(" ".join(text.split()))
    return found


@pytest.mark.parametrize("task", CHOICES)
def test_wordings_vary_between_trios_and_only_for_training(small_arguments, exported, task):
    training = frames(small_arguments, exported(task=task), "train")
    assert {len(own) for own in training.values()} == {1}
    assert len(set.union(*training.values())) > 20
    testing = frames(small_arguments, exported(split="test", task=task), "test")
    assert len(set.union(*testing.values())) == 1


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_short_problem_gets_a_short_prompt(small_arguments, exported, split):
    rows = rows_by_id(small_arguments, split=split)
    added = [
        len(record["prompt"].split())
        - len(" ".join(rows[record["id"]]["premises"]).split())
        - len(rows[record["id"]]["hypothesis"].split())
        for record in exported(split=split)
    ]
    assert 20 < statistics.mean(added) < 40


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("name", CHOICES)
def test_every_wording_shows_the_answers_and_its_echo_earns_nothing(small_sat, name, bare):
    task = make_task(name)
    prompt = load_prompt(task, None, small_sat.manifest.wording, training=True, bare=bare)
    shown = {"premises": ["It rains."], "hypothesis": "It pours."}
    texts = {prompt.render(shown, Style(variant=variant)) for variant in range(60)}
    assert len(texts) == 60
    assert all(f'"{word}"' in text for text in texts for word in [*task.words, "Answer:"])
    lines = {line for text in texts for line in text.splitlines()} - {"1. It rains."}
    echoes = list({line[: cut.end()] for line in lines for cut in re.finditer(r"\w+|\S", line)})
    for word in task.words:
        assert not any(logicgen.reward(echoes, task=name, answer=[word] * len(echoes)))


@pytest.mark.parametrize(
    ("pack", "sentence", "formula", "starts"),
    [
        ("everyday", "All bakers sing.", "∀x (baker(x) → sings(x))", []),
        ("everyday", "Only bakers sing.", "∀x (sings(x) → baker(x))", []),
        ("everyday", "At most two people sing.", "∃≤2 x sings(x)", []),
        ("everyday", "Some server is hot.", "∃x hot(x)", []),
        ("everyday", "If Ann sings, Bo does.", "sings(ann) → sings(bo)", ['"If A']),
        ("everyday", "Only Ann sings.", "∀x (sings(x) ↔ x = ann)", ['"Only', "Different"]),
        ("everyday", "Ann is not Bo.", "ann ≠ bo", ["Different"]),
        ("english", "Every baker sings.", "∀x (baker(x) → sings(x))", ["A general rule"]),
        ("english", "Ann mentors Bo.", "mentors(ann, bo)", ["A relation"]),
        ("symbolic", "p(a) ⊕ q(a)", "p(a) ⊕ q(a)", ["⊕"]),
    ],
)
def test_a_prompt_has_only_the_notes_that_its_sentences_need(pack, sentence, formula, starts):
    notes = notes_of(load_formula_wording(pack, ["people", "machines"]))
    row = {"premises": ["It rains."], "premise_formulas": ["rains"], "domain": "people"}
    table = pa.Table.from_pylist([row | {"hypothesis": sentence, "hypothesis_formula": formula}])
    shown = [note.text for note in notes if note.text in notes_needed(notes, table)[0]]
    assert len(shown) == len(starts) and all(map(str.startswith, shown, starts))


def test_a_prompt_says_what_the_individuals_of_its_own_domain_are_called():
    row = {"premises": ["Two servers hum."], "premise_formulas": ["hum"], "domain": "machines"}
    table = pa.Table.from_pylist([row | {"hypothesis": "It rains.", "hypothesis_formula": "rains"}])
    notes = notes_of(load_formula_wording("everyday", ["animals", "machines"]))
    assert notes_needed(notes, table) == ['The word "server" covers every individual.']


@pytest.mark.parametrize("reasoning", ["search", "certificate", "none"])
@pytest.mark.parametrize("task", [*CHOICES, "certificate", "proof"])
def test_our_replies_to_arguments_earn_the_strict_reward(exported, task, reasoning):
    prompts = exported(task=task, limit=60, reasoning="none" if reasoning == "none" else None)
    replies = [c["messages"] for c in exported("chat", task=task, limit=60, reasoning=reasoning)]
    assert logicgen.reward(replies, strict=True, **columns_of(prompts)) == [1] * 60
