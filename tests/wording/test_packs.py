"""The built-in packs say what the clauses say, and go on saying it in the same words."""

import hashlib
import itertools
import pickle
import random
import re

import numpy as np
import pytest
from wording_cases import every_form, say

from logicgen.wording.packs import BUILT_IN_PACKS, check_unambiguous, load_wording
from logicgen.wording.render import render
from logicgen.wording.sentence_parser import Parser

# What each construction means in English or in logic, written without a look at the frames.
# They apply in turn to a sentence whose phrases have become T and F, and leave Python.
READINGS = [
    (r"\.$", ""),
    (r"^It is (?:true|the case) that (.*)", r"\1"),
    (r", at least one of these is true: (.*)", r", any([\1])"),
    (
        r"^(?:At least one of these is true|One or more of these statements holds): (.*)",
        r"any([\1])",
    ),
    (r"^Either (.*), or both", r"\1"),
    (r"^(?:Whenever|In any case where) (.*), (.*)", r"If \1 then \2"),
    (r"^(.*) only if (.*)", r"If \1 then \2"),
    (r"^(.*) if (.*)", r"If \2 then \1"),
    (r"^(.*) → (.*)", r"If \1 then \2"),
    (r"^If (.*) then (.*)", r"(not (\1)) or (\2)"),
    (";", ","),
    ("∨", "or"),
    ("∧", "and"),
    ("¬", "not "),
]


def truth(sentence, wording, values):
    for phrase, value in zip(wording.vocabulary, values, strict=False):
        sentence = sentence.replace(
            phrase.replace(" is ", " is not "), "TF"[value], " is " in phrase
        )
        sentence = sentence.replace(phrase, "FT"[value])
    for pattern, meaning in READINGS:
        sentence = re.sub(pattern, meaning, sentence)
    return eval(sentence, {"T": True, "F": False})


def random_clauses(count, atoms, longest):
    # Only Random.random promises the same stream in every version of Python.
    draw = random.Random(0).random
    clauses = [
        [
            (1 + int(draw() * atoms)) * (1 if draw() < 0.5 else -1)
            for _ in range(1 + int(draw() * longest))
        ]
        for _ in range(count)
    ]
    cuts = [int(draw() * (len(clause) + 1)) - 1 for clause in clauses]
    return clauses, cuts, [int(draw() * 2**32) for _ in clauses]


@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
@pytest.mark.parametrize("clause", [[1], [-1], [1, 2], [-1, 2], [1, -2, -3], [-1, 2, 3, -4, 5]])
def test_every_form_is_true_exactly_when_its_clause_is(pack, clause):
    wording = load_wording(pack, None, 5, 5)
    for sentence in every_form(wording, clause):
        for values in itertools.product([False, True], repeat=len(clause)):
            expected = any(values[abs(literal) - 1] == (literal > 0) for literal in clause)
            assert truth(sentence, wording, values) == expected, sentence


def test_the_paper_pack_has_the_papers_forms_and_no_other():
    assert every_form(load_wording("paper", None, 3), [1, -2, 3]) == [
        "Alice is honest or Alice is not curious or Alice is polite.",
        "If Alice is not honest then Alice is not curious or Alice is polite.",
        "If Alice is not honest and Alice is curious then Alice is polite.",
    ]


@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
def test_a_horn_rule_has_no_negating_word(pack):
    wording = load_wording(pack, None, 32, 32)
    for body in range(32):
        for sentence in every_form(wording, [*range(-body, 0), 32], cut=body):
            assert not re.search(r"(?i)\b(not|no|false|unless|never|neither)\b|¬", sentence)


@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
def test_a_cut_negates_exactly_the_first_literals(pack):
    wording = load_wording(pack, None, 4, 4)
    for length, cut in itertools.combinations(range(4, -1, -1), 2):
        for sentence in every_form(wording, [1, 2, 3, 4][:length], cut):
            shown = [phrase in sentence for phrase in wording.phrasings[0].negative[:length]]
            assert shown == [True] * cut + [False] * (length - cut)


@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
def test_sentences_of_any_length_parse_back(pack):
    wording = load_wording(pack, None, 400, 32)
    clauses, cuts, styles = random_clauses(300, 400, 32)
    parser = Parser(wording)
    assert [list(parser.parse(text)) for text in say(wording, clauses, cuts, styles)] == clauses
    check_unambiguous(wording)


@pytest.mark.parametrize(
    ("pack", "atoms"),
    [
        ("varied-2", 100_000),
        ("symbolic", 2_000),
        pytest.param("symbolic", 100_000, marks=pytest.mark.slow),
    ],
)
def test_the_whole_vocabulary_is_unambiguous(pack, atoms):
    wording = load_wording(pack, None, atoms, 4)
    # So this shows it for `paper` too.
    assert pack == "symbolic" or set(load_wording("paper", None, 1, 4).frames) < set(wording.frames)
    check_unambiguous(wording)
    clause = [atoms, -1, -atoms]
    assert Parser(wording).parse(say(wording, [clause])[0]) == tuple(clause)


@pytest.mark.parametrize(
    ("pack", "digest"),
    [
        ("paper", "5309467c5db1722c"),
        ("varied-2", "906d154387d18a10"),
        ("symbolic", "2cd5e5ac66a836d1"),
    ],
)
def test_the_text_of_a_clause_never_changes(pack, digest):
    text = say(load_wording(pack, None, 300, 6), *random_clauses(3000, 300, 6))
    assert hashlib.sha256("\n".join(text).encode()).hexdigest()[:16] == digest


def test_the_text_does_not_depend_on_the_longest_clause_or_the_vocabulary_size():
    drawn = random_clauses(200, 9, 3)
    larger = pickle.loads(pickle.dumps(load_wording("varied-2", None, 500, 8)))
    assert say(load_wording("varied-2", None, 9, 3), *drawn) == say(larger, *drawn)


def test_equal_styles_give_equal_forms():
    wording = load_wording("varied-2", None, 6)
    first, second = (say(wording, [c] * 40, -1, range(40)) for c in ([1, 2, 3], [4, 5, 6]))
    shapes = [re.sub(r"Alice is (not )?\w+", r"\1", " ".join(texts)) for texts in (first, second)]
    assert shapes[0] == shapes[1]


def test_a_slice_of_a_batch_and_an_empty_one_render():
    wording, literals = load_wording("symbolic", None, 3), np.array([1, 2, -3], np.int32)
    assert render(wording, literals, np.array([1, 3]), [0], [0]).to_pylist() == ["p2 ∨ ¬p3"]
    assert say(wording, []) == []


@pytest.mark.parametrize("clause", [[], [0], [4], [-4], [1, 1, 1, 1]])
def test_a_clause_that_has_no_words_is_an_error_and_not_garbage(clause):
    with pytest.raises(ValueError, match="This wording"):
        say(load_wording("paper", None, 3), [clause])


@pytest.mark.parametrize(
    "sentence",
    [
        "",
        "Alice is honest",
        "alice is honest.",
        "Alice is honest. ",
        "If Alice is honest then .",
        None,
    ],
)
def test_what_is_almost_a_sentence_does_not_parse(sentence):
    with pytest.raises(ValueError, match=r"no sentence|not text"):
        Parser(load_wording("paper", None, 3)).parse(sentence)
