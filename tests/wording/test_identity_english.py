"""The English of identity, counting and nested quantifiers, and the plurals that it needs."""

import json
import random
from pathlib import Path

import pytest

import logicgen
from logicgen.files import TEMPLATES
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tree import shape_of
from logicgen.strategies import Problem, Stratum, from_function
from logicgen.verification.languages import entailment_language
from logicgen.wording.formulas.choosing import everyday_ways
from logicgen.wording.formulas.domain import make_domain
from logicgen.wording.formulas.grammar import PLURAL, PLURAL_NOT, english
from logicgen.wording.formulas.phrasing import finished, frames_for
from logicgen.wording.formulas.wording import FormulaWording, load_domain, load_formula_wording
from logicgen.words import DomainWords, domain_words, words_from_data

PEOPLE = domain_words(load_domain("people"))
STORED = Path(__file__).parents[1] / "released" / "0.2.0" / "datasets" / "rules"


def domain(**data):
    return make_domain("own", {"kind": "thing", "names": {"it": ["Atlas"]}} | data, built_in=False)


@pytest.mark.parametrize(
    ("formula", "sentence"),
    [
        ("∃=2 x baker(x)", "there are exactly two bakers"),
        ("∃≥3 x (baker(x) ∧ sings(x))", "at least three bakers sing"),
        ("∃≤1 x (baker(x) ∧ ¬tall(x))", "at most one baker is not tall"),
        ("∃≤37 x ¬has_a_cat(x)", "at most 37 people do not have a cat"),
        ("∃≥1 x can_touch_type(x)", "one or more people can touch-type"),
        ("∀x (sings(x) ↔ x = dana)", "only Dana sings"),
        ("∀x (sings(x) → x = dana)", "no one, except possibly Dana, sings"),
        ("∀x (baker(x) ↔ x = dana ∨ x = bob)", "the only bakers are Dana and Bob"),
        ("∃x (x ≠ bob ∧ sings(x))", "someone other than Bob sings"),
        ("dana = bob", "Dana and Bob are the same person"),
        ("dana ≠ bob", "Dana and Bob are different people"),
        ("dana ≠ bob ∧ dana ≠ mei ∧ bob ≠ mei", "Dana, Bob and Mei are three different people"),
        ("∀x (baker(x) → ∃y (poet(y) ∧ mentors(x, y)))", "every baker mentors some poet"),
        ("∀x ∃≥2 y (mentors(x, y) ∧ baker(y))", "everyone mentors at least two bakers"),
        (
            "∃x (poet(x) ∧ ∀y (baker(y) → mentors(y, x)))",
            "there is at least one poet who is mentored by every baker",
        ),
        (
            "∃=2 x (baker(x) ∧ ∃=3 y (mentors(x, y) ∧ poet(y)))",
            "exactly two bakers each mentor exactly three poets",
        ),
        (
            "∃≤1 x (mentors(bob, x) ∧ sings(x))",
            "Bob mentors at most one of the people who sing",
        ),
        (
            "∃=2 x (can_skim_stones(x) ∧ sings(x))",
            "there are exactly two people who can skim stones and who sing",
        ),
        ("sings(bob) → ⊥", "if Bob sings, then a contradiction holds"),
        (
            "∀x (tall(x) → can_skim_stones(x) ∨ sings(x))",
            "if someone is tall, then they can skim stones or they sing, or both",
        ),
        ("∀x (poet(x) ↔ ¬sings(x))", "a person is a poet exactly if they do not sing"),
    ],
)
def test_a_formula_is_said_as_people_say_it_and_read_back(formula, sentence):
    assert PEOPLE.say(parse_formula(formula)) == sentence
    assert PEOPLE.says(sentence, parse_formula(formula))


def test_only_all_three_pairs_make_three_different_people():
    assert "three" not in PEOPLE.say(parse_formula("dana ≠ bob ∧ dana ≠ mei ∧ bob ≠ liam"))


def random_formula(rng, words, bound, depth):
    """Its atoms favour the newest variable, so that natural constructions often fit."""

    def term():
        return rng.choice([*bound, *bound[-1:] * 3, *words["name"]])

    def part(inner=bound):
        return f"({random_formula(rng, words, inner, depth - 1)})"

    if depth and rng.random() < (0.3 if bound else 0.8):
        variable = ["x", "y", "z", "x4"][len(bound)]
        count = f"∃{rng.choice('≥≤=')}{rng.choice([0, 1, 2, 3, 12])} "
        return rng.choice(["∀", "∃", count]) + f"{variable} {part([*bound, variable])}"
    if depth and rng.random() < 0.8:
        return f"{part()} {rng.choice('∧∧∧→→∨↔⊕')} {part()}"
    atoms = [f"{word}({term()})" for word in words["property"]]
    atoms += [f"{words['relation']}({term()}, {term()})", f"{term()} = {term()}"] * 2
    atom = rng.choice("⊤⊥") if rng.random() < 0.05 else rng.choice(atoms)
    return f"¬({atom})" if rng.random() < 0.25 else atom


@pytest.mark.parametrize("count", [200, pytest.param(5_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("name", "names", "properties", "relation"),
    [
        ("people", "dana bob", "baker tall sings on_call can_touch_type", "mentors"),
        ("machines", "atlas vega", "dictionary fast runs_redis under_warranty", "scans"),
    ],
    ids=["people", "machines"],
)
def test_any_formula_is_said_and_each_way_reads_back(name, names, properties, relation, count):
    rng, own = random.Random(1), load_domain(name)
    words, by_name = DomainWords(own), {word.name: word for word in own.words}
    pools = {"name": names.split(), "property": properties.split(), "relation": relation}
    checker = entailment_language(load_formula_wording("everyday", [name]))
    for _ in range(count):
        formula = parse_formula(random_formula(rng, pools, [], rng.randint(2, 4)))
        shape, symbols = shape_of(formula)
        used = [by_name[symbol.name] for symbol in symbols]
        frames = frames_for(english(own.voice), shape, tuple(word.sort for word in used))
        assert frames, str(formula)
        for frame in frames:
            sentence = words.filled(frame, used)
            assert words.says(sentence, formula), f"{formula}: {sentence}"
        for text, _, _ in everyday_ways(own.voice, shape, tuple(word.sort for word in used)):
            sentence = words.filled(finished(text), used)
            assert not checker.misreading(sentence, str(formula), name), f"{formula}: {sentence}"


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("tour guide", "tour guides"),
        ("notary", "notaries"),
        ("key", "keys"),
        ("witness", "witnesses"),
        ("head of state", "heads of state"),
        ("stunt woman", "stunt women"),
        ("sock thief", "sock thieves"),
        ("court martial", "courts martial"),
    ],
)
def test_a_noun_gets_its_plural_by_rule_or_from_the_file(one, many):
    plurals = {"thief": "thieves", "court martial": "courts martial"}
    own = domain(nouns=[one], plurals={key: plurals[key] for key in plurals if key in one})
    assert own.forms(own.words[-1])[PLURAL] == many


@pytest.mark.parametrize(
    "forms",
    [
        "flies kites;does not fly kites;fly kites;do not fly kites",
        "does judo;doesn't do judo;do judo;don't do judo",
        "has voted;has not voted;have voted;have not voted",
        "can swim;cannot swim;can swim;cannot swim",
        "watches films;never watches films;watch films;never watch films",
        "voted;did not vote;voted;did not vote",
    ],
)
def test_a_verb_gets_both_plurals(forms):
    own = domain(verbs=[forms.split(";")[:2]])
    plurals = own.forms(own.words[-1])
    assert [plurals[PLURAL], plurals[PLURAL_NOT]] == forms.split(";")[2:]


def test_a_misspelt_word_under_plurals_is_refused():
    with pytest.raises(logicgen.UsageError, match=r"'theif' under \[plurals\] is in no phrase"):
        domain(nouns=["thief"], plurals={"theif": "thieves"})


def test_listed_plurals_travel_with_a_problem():
    words = DomainWords(domain(kind="sheep", plurals={"sheep": "sheep"}))
    copy = words_from_data(json.loads(json.dumps(words.to_data([]))))
    formula = parse_formula("∃=2 x x = x")
    assert copy.say(formula) == "there are exactly two sheep"
    assert copy.says("There are exactly two sheep.", formula)


def test_a_domain_may_still_use_a_word_that_the_grammar_took_later():
    words = DomainWords(domain(adjectives=["different"], descriptions=["at the gate"]))
    assert words.says("Atlas is different.", parse_formula("different(atlas)"))


def test_a_reworded_noun_keeps_its_predicate_and_its_former_phrase_is_read():
    words, formula = words_from_data({"domain": "machines"}), parse_formula("dictionary(atlas)")
    assert words.say(formula) == "Atlas is a dictionary host"
    assert words.says("Atlas is a dictionary.", formula)
    with pytest.raises(logicgen.UsageError, match=r"'pan' under \[reworded\] is in no list"):
        domain(reworded={"pan": "saucepan"})


def test_a_stored_built_in_domain_may_lack_our_words_but_not_add_its_own():
    stored = json.loads((STORED / "manifest.json").read_text("utf-8"))["wording"]
    assert FormulaWording.from_json(stored).is_built_in
    stored["domains"][0]["words"]["nouns"].append("impostor")
    with pytest.raises(logicgen.UsageError, match="not the built-in one"):
        FormulaWording.from_json(stored)


def test_only_the_prompts_of_rows_with_identity_state_its_conventions(tmp_path):
    def sample(rng, options, size):
        premises = rng.choice([["∃≥2 x x = x", "∃≤1 x baker(x)"], ["∃x baker(x)"]])
        return Problem([*premises, "baker(a)"], f"p{rng.below(9)}(b)")

    strategy = from_function(
        sample, name="few", summary="Counts.", strata=lambda options, pool: [Stratum((0,))]
    )
    dataset = logicgen.build(strategy, train=12, validation=0, test=0, out=tmp_path / "few")
    assert logicgen.verify(dataset).failures == []
    for task in ("three-way", "certificate"):
        out = tmp_path / f"{task}.jsonl"
        full = TEMPLATES / "prompts" / f"{task}.jinja"
        logicgen.export(dataset, format="prompts", split="train", task=task, prompt=full, out=out)
        lines = out.read_text("utf-8").splitlines()
        prompts = [json.loads(line)["prompt"] for line in lines]
        assert all('"server" or "animal", that word covers every' in each for each in prompts)
        kinds = {("at most one baker" in each, "Two names may denote" in each) for each in prompts}
        assert kinds == {(True, True), (False, False)}
