"""The English of formulas: one reading for each sentence, and domains as users write them."""

import itertools
import re

import pytest
from formula_cases import NESTED

import logicgen
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tree import INDIVIDUAL, renamed, shape_of
from logicgen.rows.formula_trees import read, up_to_variables
from logicgen.strategies import Problem, Stratum, from_function
from logicgen.strategies.rules import menus, relay
from logicgen.wording.formulas.grammar import english
from logicgen.wording.formulas.phrasing import frames_for
from logicgen.wording.formulas.sentence_parser import SentenceParser
from logicgen.wording.formulas.wording import DEFAULT_DOMAINS, load_domain
from logicgen.words import domain_words

PEOPLE = SentenceParser(load_domain("people"))
AWKWARD = r"he or she|this is true|\bbut (?!not both)|\b(both|neither|nor) (is|are)\b"
SMALL = {"constructs": "modus_ponens", "depth": 2}
KITCHEN = """
kind = "utensil"
adjectives = ["shiny", "oval", "XL"]
verbs = [["rattles", "does not rattle"]]

[names]
it = ["the ladle", "Big Bertha", "Tiny", "Émile", "No-stick"]

[articles]
XL = "an"

[[frames]]
noun = "{} scoop"
fillers = [FILLERS]
""".replace("FILLERS", ", ".join(f'"size-{number}"' for number in range(31)))


def means(parser, sentence, formula):
    return up_to_variables(read(parser.parse(sentence))) == up_to_variables(read(formula))


def said(*formulas, **settings):
    strategy = from_function(
        lambda rng, options, size: Problem(formulas, f"p{rng.below(9)}(a) ∨ ¬q(b)"),
        name="fixed",
        summary="The same premises.",
        strata=lambda options, pool: [Stratum((0,))],
    )
    return logicgen.preview(strategy, rows=1, **settings).rows[0]


@pytest.mark.parametrize(
    ("sentence", "formula"),
    [
        (
            "Every cyclist who mentors someone punctual is either insured or a volunteer, or both.",
            "∀x (cyclist(x) ∧ ∃y (mentors(x, y) ∧ punctual(y)) → insured(x) ∨ volunteer(x))",
        ),
        (
            "Dana is a referee, but she is neither tall nor bilingual.",
            "referee(dana) ∧ ¬(tall(dana) ∨ bilingual(dana))",
        ),
        (
            "There is at least one baker who is loyal exactly if he or she is not famous.",
            "∃x (baker(x) ∧ (loyal(x) ↔ ¬famous(x)))",
        ),
        ("No one who is mentored by Bob sings", "∀x (mentors(bob, x) → ¬sings(x))"),
        ("Bob is tall only if he is an editor.", "tall(bob) → editor(bob)"),
        ("Bob is either tall or calm, but not both.", "tall(bob) ⊕ calm(bob)"),
        ("Alice trusts herself.", "trusts(alice, alice)"),
    ],
)
def test_a_sentence_means_what_a_reader_takes_it_to(sentence, formula):
    assert means(PEOPLE, sentence, formula)


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("Bob is tall or calm.", "no construction"),
        ("Every baker is not tall.", "no construction"),
        ("Every baker, who is tall, sings.", "no construction"),
        ("If Bob is tall, then she sings.", "no construction"),
        ("Bob is purple.", "purple"),
        ("(" * 900, "no construction"),
        ("If (" * 900 + "Bob is tall), then Bob sings", "nested too deeply"),
        ("tall " * 3000, "over 2,000 words"),
    ],
    ids=lambda text: text[:30],
)
def test_a_sentence_that_leaves_doubt_is_not_read(sentence, cause):
    with pytest.raises(ValueError, match=cause):
        PEOPLE.parse(sentence)


@pytest.mark.parametrize("name", ["people", "machines"])
def test_every_shape_of_our_strategies_is_said_plainly_and_reads_back_in_one_way(name):
    domain = load_domain(name)
    parser, grammar = SentenceParser(domain), english(domain.voice)
    by_sort = {
        sort: list(words) for sort, words in _grouped(w for w in domain.words if not w.is_former)
    }
    choices = {INDIVIDUAL: sorted(by_sort.keys() & {"she", "it"}), 2: ["relation"]}
    seen = set()
    for shape in {*menus.all_shapes()[0].formulas, *relay._shapes().formulas}:
        sorts = [choices.get(a, ["adjective", "noun", "verb"]) for _, a in shape_of(shape)[1]]
        for mix in itertools.product(*sorts):
            words = [by_sort[sort][slot] for slot, sort in enumerate(mix)]
            formula = str(renamed(shape, lambda slot, w=words: w[int(slot.name[1:-1])].name))
            frames = frames_for(grammar, shape, mix)
            assert frames and "(" not in "".join(frames), formula
            for frame in frames:
                sentence = domain_words(domain).filled(frame, words)
                assert means(parser, sentence, formula), sentence
                assert not re.search(r"(?i)\b(no|not true|neither)\b.*\b(not|cannot)\b", sentence)
                assert not re.search(AWKWARD, sentence), sentence
                seen.add(re.sub(r"\{.*?\}", "", frame))
    assert len(seen) > 200


def _grouped(words):
    return itertools.groupby(sorted(words, key=lambda word: word.sort), lambda word: word.sort)


def test_the_grammar_has_over_forty_kinds_of_sentence():
    rules = english("things").constructions
    assert len({rule.words for rule in rules if rule.category == "sentence"}) >= 40


@pytest.mark.parametrize("templates", ["english", "symbolic"])
def test_a_plugins_nested_formulas_get_labels_text_and_proofs_that_verify(tmp_path, templates):
    sizes = {"train": 150 if templates == "english" else 20, "validation": 0, "test": 20}
    dataset = logicgen.build(NESTED, templates=templates, out=tmp_path / "nested", **sizes)
    assert logicgen.verify(dataset).failures == []
    assert dataset.manifest.format_version == 2
    assert "premise_clauses" not in dataset.manifest.schema.names
    row = dataset.read("train").to_pylist()[0]
    assert (row["hypothesis"] == row["hypothesis_formula"]) == (templates == "symbolic")


def test_names_that_a_domain_knows_are_kept_and_others_get_its_words():
    row = said("forall y (baker(y) -> tall(y))", "mentors(alice, zork)", "sings(alice, bob)")
    assert (row["domain"], row["premises"][0]) == ("people", "Every baker is tall.")
    assert row["premise_formulas"][0] == "∀x (baker(x) → tall(x))"
    assert re.fullmatch(r"mentors\(alice, (?!zork|alice|bob)\w+\)", row["premise_formulas"][1])
    assert not row["premise_formulas"][2].startswith(("sings", "mentors"))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("between(a, b, c)", "3 arguments"),
        (" ∨ ".join(f"m{n}(a, b)" for n in range(20)), "needs 20 relations"),
        (" ∨ ".join(f"z{n}(a)" for n in range(120)), "--templates symbolic"),
    ],
    ids=range(3),
)
def test_a_plugins_formula_that_cannot_be_worded_is_refused(formula, cause):
    with pytest.raises(logicgen.UsageError, match=cause):
        said(formula)


@pytest.mark.parametrize("name", [*DEFAULT_DOMAINS, "invented"])
def test_each_domain_of_rules_serves_the_deepest_problems(name):
    rows = logicgen.preview("rules", domain=name, depth=32, distractors=50, rows=3).rows
    parser = SentenceParser(load_domain(name))
    assert {row["domain"] for row in rows} == {name}
    assert all(map(means, [parser] * 999, rows[0]["premises"], rows[0]["premise_formulas"]))
    assert all(str(parse_formula(each)) == each for each in rows[0]["premise_formulas"])


def test_a_users_domain_words_the_rows_and_travels_in_the_manifest(tmp_path):
    file = tmp_path / "my kitchen.toml"
    file.write_bytes(KITCHEN.replace("\n", "\r\n").encode("utf-8-sig"))
    sizes = {"train": 150, "validation": 0, "test": 0}
    dataset = logicgen.build("rules", domain=file, out=tmp_path / "first", **SMALL, **sizes)
    file.unlink()
    rows = dataset.read("train").to_pylist()
    text = " ".join(sentence for row in rows for sentence in row["premises"])
    assert {row["domain"] for row in rows} == {"my-kitchen"}
    assert all(part in text for part in ("The ladle ", "Every size-", "If a utensil ", "Émile"))
    articles = map(dataset.manifest.wording.domains[0].with_article, ["XL", "oval", "user", "heir"])
    assert list(articles) == ["an XL", "an oval", "a user", "an heir"]
    result = logicgen.verify(dataset)
    assert result.ok and "only a reader" in result.unchecked[0]
    assert logicgen.build(from_manifest=dataset, out=tmp_path / "again").digest == dataset.digest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"shiny"', '"shiny or dull"', "holds 'or'"),
        ('"shiny"', '"not dull"', '"not" must stand in the second form'),
        ('"shiny"', '"Oval"', "occurs twice"),
        ('"shiny"', '"true"', "word of the grammar"),
        ('"shiny"', '"oval size-1 scoop"', "could be read as 'oval'"),
        ('"shiny"', "7", r"adjectives\[0\] is 7. It must be text"),
        ('"shiny"', '"x"', "cannot be a name in formulas"),
        ('["rattles", "does not rattle"]', '"rattles"', 'Write it as \\["plays chess"'),
        ('["rattles", "does not rattle"]', '["is hot", "is not hot"]', "under descriptions"),
        ('"{} scoop"', '"a {} scoop"', "which the grammar adds"),
        ('"{} scoop"', '"scoop"', "needs a {}"),
        ("adjectives", "adjective", "Did you mean 'adjectives'"),
        ("[articles]", 'nouns = ["pan"]\n[articles]', "top of the file"),
        ("[articles]", 'she = ["Ann"]\n[articles]', "either people"),
        ('kind = "utensil"', "", "any individual is called"),
        ('"shiny"', "“shiny”", "not valid TOML"),
        (', "Tiny", "Émile"', "", r"needs 5 names \(it has 3\)"),
    ],
)
def test_a_domain_that_would_mislead_is_refused_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "d.toml").write_text(KITCHEN.replace(old, new), encoding="utf-8")
    with pytest.raises(logicgen.UsageError, match=cause):
        logicgen.preview("rules", domain=tmp_path / "d.toml", **SMALL)


def test_a_domain_that_is_too_small_is_refused_with_the_number_needed(cli, tmp_path):
    (tmp_path / "d.toml").write_text(KITCHEN, encoding="utf-8")
    output = cli("build", "--strategy", "rules", "--domain", "d.toml", code=2).output
    assert "needs 95 properties (it has 35) and 8 relations (it has 0)" in output
    assert (
        "Did you mean 'people'"
        in cli("preview", "--strategy=rules", "--domain=peple", code=2).output
    )
