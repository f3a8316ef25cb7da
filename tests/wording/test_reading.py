"""Sentences as people write them: each is read as it was meant, or refused with the cause."""

import json
import re
from pathlib import Path

import pytest

import logicgen
from logicgen.logic.formulas.search import settle
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tree import Formula
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.reading import read_sentences
from logicgen.wording.formulas.sentence_parser import SentenceParser
from logicgen.wording.formulas.wording import load_domain

POLICIES = Path(__file__).parent / "policies"
PEOPLE = load_domain("people")
# Here "mentors" is a noun and a relation, "sheep" has one form, and the kind has two words.
FARM = make_domain(
    "farm",
    {
        "kind": "farm animal",
        "adjectives": ["same"],
        "nouns": ["mentor", "sheep"],
        "verbs": [["has a bell", "doesn’t have a bell"], ["can swim", "cannot swim"]],
        "relations": [["mentors", "does not mentor", "mentored by"]],
        "names": {"it": ["Dolly"]},
        "plurals": {"sheep": "sheep"},
    },
    built_in=False,
)


def same(first, second):
    return settle([parse_formula(f"({first}) ⊕ ({second})")], 1e6).satisfiable is False


def table(text):
    return [line.split(" # ") for line in text.strip().splitlines() if not line.startswith("#")]


def read(sentence, domain=PEOPLE):
    result = read_sentences([sentence], domain)
    return result.faults.get(0) or result.formulas[0]


@pytest.mark.parametrize("name", ["access", "staff", "equipment", "hospital"])
def test_each_rule_of_a_policy_is_read_as_meant_or_refused(name):
    rules = table((POLICIES / f"{name}.txt").read_text(encoding="utf-8"))
    result = read_sentences([text for text, _ in rules], load_domain(POLICIES / f"{name}.toml"))
    formulas = iter(result.formulas)
    for index, (text, meaning) in enumerate(rules):
        if cause := {"two meanings": "it may mean", "no construction": meaning}.get(meaning):
            assert cause in result.faults[index], text
        else:
            assert index not in result.faults and same(next(formulas), meaning), text


MEANINGS = """
All bakers who sing are tall. # ∀x (baker(x) ∧ sings(x) → tall(x))
Only bakers mentor poets. # ∀x ∀y (poet(y) ∧ mentors(x, y) → baker(x))
Only Dana and Bob sing. # sings(dana) ∧ sings(bob) ∧ ∀x (sings(x) → x = dana ∨ x = bob)
Dana is mentored only by bakers. # ∀x (mentors(x, dana) → baker(x))
Bakers only sing if they are tall. # ∀x (baker(x) ∧ sings(x) → tall(x))
Bakers sing only if Bob sings. # ∃x (baker(x) ∧ sings(x)) → sings(bob)
Bob sings unless Dana sings. # sings(bob) ∨ sings(dana)
No one sings unless they are tall. # ∀x (sings(x) → tall(x))
Bob is tall or calm. # tall(bob) ∨ calm(bob)
Bob is not tall or calm. # ¬tall(bob) ∧ ¬calm(bob)
Bakers do not sing or mentor Dana. # ∀x (baker(x) → ¬sings(x) ∧ ¬mentors(x, dana))
Bob does not sing and mentors Dana. # ¬sings(bob) ∧ mentors(bob, dana)
Bob is tall or calm, and sings. # (tall(bob) ∨ calm(bob)) ∧ sings(bob)
If Bob is either tall or calm, he sings. # tall(bob) ∨ calm(bob) → sings(bob)
If Bob mentors Dana, she is tall. # mentors(bob, dana) → tall(dana)
If a baker mentors a poet, the poet is tall. # ∀x ∀y (baker(x) ∧ poet(y) ∧ mentors(x, y) → tall(y))
Everyone who mentors someone trusts them. # ∀x ∀y (mentors(x, y) → trusts(x, y))
Everyone mentors someone else. # ∀x ∃y (y ≠ x ∧ mentors(x, y))
Everyone is tall except Bob. # ∀x (x = bob ∨ tall(x))
Dana mentors anyone who sings. # ∀x (sings(x) → mentors(dana, x))
Bob neither sings nor mentors anyone. # ¬sings(bob) ∧ ∀x ¬mentors(bob, x)
At most two bakers mentor anyone. # ∃≤2 x (baker(x) ∧ ∃y mentors(x, y))
More than twelve bakers sing. # ¬∃≤12 x (baker(x) ∧ sings(x))
Fewer than 3 people are tall. # ∃≤2 x tall(x)
Bakers must not sing. # ∀x (baker(x) → ¬sings(x))
Zoe isn’t a baker # ¬baker(zoe)
Does Dana mentor Bo? # mentors(dana, bo)
Are bakers tall? # ∀x (baker(x) → tall(x))
Is any baker tall? # ∃x (baker(x) ∧ tall(x))
Is anyone who sings tall? # ∃x (sings(x) ∧ tall(x))
"""
DOUBTS = """
Every baker is not tall. # ∀x (baker(x) → ¬tall(x)) # ¬∀x (baker(x) → tall(x))
Bob is not tall and calm. # ¬(tall(bob) ∧ calm(bob)) # ¬tall(bob) ∧ calm(bob)
Bob is either tall or calm. # tall(bob) ∨ calm(bob) # tall(bob) ⊕ calm(bob)
Someone mentors everyone. # ∃x ∀y mentors(x, y) # ∀y ∃x mentors(x, y)
Someone who sings is tall. # ∃x (sings(x) ∧ tall(x)) # ∀x (sings(x) → tall(x))
A baker is tall. # ∀x (baker(x) → tall(x)) # ∃x (baker(x) ∧ tall(x))
Two people sing. # ∃≥2 x sings(x) # ∃=2 x sings(x)
Only tall bakers sing. # ∀x (sings(x) → tall(x) ∧ baker(x)) # ∀x (baker(x) ∧ sings(x) → tall(x))
If Alice mentors Dana, she sings. # mentors(alice, dana) → sings(dana)
All bakers are tall or calm and brave.
Every baker who mentors a poet who is tall and sings is calm.
Dana mentors a baker or a poet who sings.
Tall bakers and poets sing.
Bakers mentor poets.
If a baker mentors a poet, they are tall.
Bob sings and Dana sings if Alice sings.
Bob does not mentor Dana and Alice.
It is not true that Bob sings and Dana sings.
"""


def test_a_sentence_means_what_its_writer_meant():
    cases = table(MEANINGS)
    statements = [case for case in cases if not case[0].endswith("?")]
    formulas = read_sentences([sentence for sentence, _ in statements], PEOPLE).formulas
    formulas += [read(sentence) for sentence, _ in cases[len(statements) :]]
    for formula, (sentence, meaning) in zip(formulas, cases, strict=True):
        assert isinstance(formula, Formula) and same(formula, meaning), (sentence, str(formula))


def test_a_sentence_with_two_meanings_is_refused_and_both_are_shown():
    cases = table(DOUBTS)
    faults = read_sentences([sentence for sentence, *_ in cases], PEOPLE).faults
    for index, (sentence, *meanings) in enumerate(cases):
        shown = re.match(r"cannot be read: it may mean (.+), or (.+?)\. \w", faults[index]).groups()
        assert not same(shown[0], shown[1]), sentence
        assert not re.search(r"v[_\d]", faults[index]), sentence
        for meaning in meanings:
            assert any(same(each, meaning) for each in shown), sentence


def test_a_phrase_may_be_several_things():
    for sentence, meaning in table("""
Mentors mentor Dolly. # ∀x (mentor(x) → mentors(x, dolly))
Dolly mentors no mentors. # ¬∃x (mentor(x) ∧ mentors(dolly, x))
Sheep without a bell can't swim. # ∀x (sheep(x) ∧ ¬has_a_bell(x) → ¬can_swim(x))
At least two farm animals don't have a bell. # ∃≥2 x ¬has_a_bell(x)
"""):
        assert same(read(sentence, FARM), meaning), sentence
    strict = SentenceParser(FARM).parse
    assert same(strict("Dolly mentors Dolly."), "mentors(dolly, dolly)")
    assert same(strict("Every sheep is same."), "∀x (sheep(x) → same(x))")


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        (["Everone is tall."], "'everone' is unknown. Did you mean 'everyone'"),
        (["Dana sings.", "Dena is tall."], "'dena' is unknown. Did you mean 'dana'"),
        (["Management sings."], r"'management' is unknown.*\[names\]"),
        (["Dana mentors Tenants."], "'tenants' is unknown"),
        (["Dana is French."], "'french' is unknown"),
        (["Is Dana French?"], "'french' is unknown"),
        (["Today is tall."], "no construction fits at 'today"),
        (["Baker is tall."], "no construction fits at 'baker"),
        (["If Bob is tall, then she sings."], "no construction fits at 'she sings'"),
        (["Most bakers sing."], 'Logic has no "most"'),
        (["Not every baker must sing."], 'List the phrase with "must"'),
        (["Isn't Dana tall?"], "no construction"),
        (["Bob sings. Dana sings."], "Write one sentence on each line"),
        (["x is tall."], "x is no name"),
        (["Bob is " + "tall " * 1500 + "baker"], "nested too deeply"),
        (["?"], "1 to 2,000 words"),
    ],
    ids=lambda value: value[-1][:24] if isinstance(value, list) else "",
)
def test_a_sentence_that_cannot_be_read_is_refused_with_the_cause(sentences, cause):
    assert re.search(cause, read_sentences(sentences, PEOPLE).faults[len(sentences) - 1])


def test_a_name_may_be_close_to_a_word_of_the_domain():
    texts = ["Maria is tall.", "James mentors Carol.", "Noone sings."]
    formulas = list(map(str, read_sentences(texts, PEOPLE).formulas))
    assert formulas[:2] == ["tall(maria)", "mentors(james, carol)"]
    assert same(formulas[2], "¬∃x sings(x)")


def test_only_a_hypothesis_may_be_a_question():
    texts = ["Is Dana tall?", "Bob sings.", "Does Bob sing?"]
    assert list(read_sentences(texts, PEOPLE).faults) == [0]
    assert list(read_sentences(texts, PEOPLE, has_hypothesis=False).faults) == [0, 2]


def test_our_own_sentences_keep_their_meaning():
    (row,) = logicgen.preview("rules", domain="people", rows=1).rows
    formulas = read_sentences(row["premises"], PEOPLE).formulas
    assert all(same(*pair) for pair in zip(formulas, row["premise_formulas"], strict=True))


def test_verify_reads_none_of_the_looser_constructions():
    for sentence in ("Bakers are tall.", "Bob is tall or calm.", "Bob sings unless Dana sings."):
        with pytest.raises(ValueError, match=r"no construction|no phrase"):
            SentenceParser(PEOPLE).parse(sentence)


def test_solve_answers_a_question_about_a_new_name_and_says_that_it_is_new(cli, tmp_path):
    lines = ["Bakers sing unless they're tall.", "Zoë is a baker who isn't tall.", "Does Zoë sing?"]
    (tmp_path / "p.txt").write_text("\n".join(lines), encoding="utf-8")
    result = cli("solve", "p.txt", "--domain", "people", "--json")
    answer = json.loads(result.stdout)
    assert (answer["verdict"], answer["core"]) == ("entailed", [0, 1])
    assert "Zoë sings" in answer["explanation"] and "new names: Zoë" in result.stderr
