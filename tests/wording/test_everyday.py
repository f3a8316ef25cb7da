"""The pack `everyday`: its sentences, and the plain wording that a verdict may not depend on."""

import itertools
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from formula_plugin import RICH_STRATEGY
from tampering import rewrite

import logicgen
from logicgen import strategies
from logicgen.logic.formulas.batch import from_trees
from logicgen.logic.formulas.certify import decide
from logicgen.logic.formulas.readings import needs_existence
from logicgen.logic.formulas.syntax import parse_problem
from logicgen.logic.formulas.tree import INDIVIDUAL, renamed, shape_of
from logicgen.logic.kernel.evidence import VERDICTS
from logicgen.problem import Problem
from logicgen.proofs.layout import tidy
from logicgen.proofs.sentences import reader_for
from logicgen.rows.formula_judge import FormulaJudge
from logicgen.rows.formula_readings import reading_faults
from logicgen.rows.formula_shapes import formula_of
from logicgen.strategies.arguments.menus import all_shapes
from logicgen.verification.languages import entailment_language
from logicgen.wording.formulas.choosing import MANNERS, ONLY, UNLESS, everyday_ways, loses_unless
from logicgen.wording.formulas.grammar import MARKS
from logicgen.wording.formulas.naming import named
from logicgen.wording.formulas.phrasing import finished
from logicgen.wording.formulas.problem_file import read_problem
from logicgen.wording.formulas.render import render
from logicgen.wording.formulas.wording import load_formula_wording
from logicgen.words import domain_words

WORDING = load_formula_wording("everyday", ["people", "machines"])
CHECKER = entailment_language(WORDING)
STYLES = 200
# "Every … is not", "not A and B", variables, and words that should be one.
DOUBTFUL = re.compile(
    r"(?i)^(every|each|all)\b((?!\b(who|that|and|but|or|either|unless)\b).)* not\b"
    r"|\bnot (an? )?\w+ (and|or) (?!is|are|do|can|they|he|she|it)(an? )?\w+[.,]$"
    r"|[()]|\b[xy]\b|\b(every|any|no) thing\b"
)


@pytest.fixture(scope="module")
def arguments(built):
    return built("arguments", train=300, validation=0, test=0)


def worded(*members, manner=0):
    """For each of many styles, the sentences of these problems, which are one candidate."""
    batch = from_trees([parse_problem(member) for member in members] * STYLES)
    batch = named(batch, WORDING, np.zeros(STYLES, np.uint64), "a test")
    verdicts = decide(batch, np.arange(len(batch))).verdicts.reshape(STYLES, -1)
    size = len(members[0])
    styles = np.random.default_rng(0).integers(2**30, size=(STYLES, 1, size)) * MANNERS + manner
    styles = styles.repeat(len(members), axis=1).astype(np.uint32).ravel()
    sentences = render(WORDING, batch, styles, verdicts).to_pylist()
    return np.array(sentences).reshape(STYLES, len(members), size)


def share(sentences, pattern):
    return np.mean([bool(re.search(pattern, each)) for each in sentences.flat])


def row_of(text):
    """A row, from lines such as "Dana sings. = sings(dana)", with its verdict."""
    sentences, formulas = zip(*(line.split(" = ", 1) for line in text.split(" | ")), strict=True)
    solution = logicgen.solve(list(formulas[:-1]), formulas[-1])
    return sentences, formulas, solution.verdict


def faults_of(text):
    sentences, formulas, verdict = row_of(text)
    marks = [CHECKER.marks(*each, "people") for each in zip(sentences, formulas, strict=True)]
    assert None not in marks
    judge = FormulaJudge(list(map(formula_of, formulas)))
    return list(reading_faults(judge.formulas, marks, verdict, judge, pytest.fail))


@pytest.mark.parametrize("name", ["people", "machines"])
@pytest.mark.parametrize("step", [101, pytest.param(1, marks=pytest.mark.slow)])
def test_each_way_to_say_a_shape_of_arguments_reads_back_with_its_marks(name, step):
    domain = WORDING.domain(name)
    current = [word for word in domain.words if not word.is_former]
    by_sort = {sort: [w for w in current if w.sort == sort] for sort in {w.sort for w in current}}
    choices = {INDIVIDUAL: sorted(by_sort.keys() & {"she", "it"}), 2: ["relation"]}
    properties = ["noun", "adjective", "verb", "description"]
    cases = [
        (shape, mix)
        for shape in all_shapes()[0].formulas
        for mix in itertools.product(*(choices.get(a, properties) for _, a in shape_of(shape)[1]))
    ]
    for shape, mix in cases[::step]:
        words = [by_sort[sort][slot] for slot, sort in enumerate(mix)]
        formula = str(renamed(shape, lambda slot, w=words: w[int(slot.name[1:-1])].name))
        for text, _, marks in everyday_ways(domain.voice, shape, mix):
            sentence = domain_words(domain).filled(finished(text), words)
            found = CHECKER.marks(sentence, formula, name)
            assert found == {each for each, mark in MARKS.items() if marks & mark}, sentence
            assert not DOUBTFUL.search(sentence + "."), sentence


@pytest.mark.parametrize(
    ("formula", "commonest"),
    [
        ("∀x (baker(x) → tall(x))", "All bakers are tall."),
        ("∀x (baker(x) → ¬poet(x))", "No bakers are poets."),
        ("∃x (baker(x) ∧ sings(x))", "Some bakers sing."),
        ("∃x (tall(x) ∧ ¬poet(x))", "Some tall people are not poets."),
        ("∀x (tall(x) ∧ baker(x) → sings(x))", "All tall bakers sing."),
        ("¬tall(dana) ∧ ¬tall(bob)", "Neither Dana nor Bob is tall."),
        ("tall(dana) ∨ brave(dana)", "Dana is tall or brave."),
        ("baker(dana) → ¬sings(dana)", "If Dana is a baker, then she does not sing."),
        ("mentors(dana, bob)", "Dana mentors Bob."),
        ("∃≥3 x (baker(x) ∧ sings(x))", "At least three bakers sing."),
    ],
)
def test_the_usual_wording_is_the_commonest(formula, commonest):
    counts = Counter(worded([formula, "calm(zuri)"])[:, 0, 0])
    assert counts.most_common(1)[0][0] == commonest
    assert len(counts) > 1 or formula.startswith("¬")


def test_an_edit_mostly_keeps_the_wording():
    rules = ["∀x (baker(x) → poet(x))", "∀x (poet(x) → baker(x))", "∀x (baker(x) → ¬poet(x))"]
    for first, converse, denied in worded(*([rule, "calm(zuri)"] for rule in rules))[:, :, 0]:
        assert re.sub("(?i)baker|poet", "", first) == re.sub("(?i)baker|poet", "", converse)
        assert first != "All bakers are poets." or denied == "No bakers are poets."


def test_only_and_unless_come_just_when_a_style_asks():
    problem = [
        "¬tall(dana) → sings(dana)",
        "∀x (sings(x) → baker(x))",
        "¬tall(dana)",
        "baker(dana)",
    ]
    assert not share(worded(problem), r"(?i)\b(only|unless)\b")
    assert share(worded(problem, manner=ONLY)[:, :, 1], r"(?i)\bonly\b") == 1
    assert share(worded(problem, manner=UNLESS)[:, :, :2], r"(?i)\bunless\b") == 1


@pytest.mark.parametrize(
    ("premise", "safe", "unsafe", "plain", "manner"),
    [
        (
            "tall(dana) ∨ brave(dana)",
            ["¬tall(dana)", "brave(dana)"],
            ["tall(dana)", "brave(dana)"],
            r"^(?!.*both)",
            0,
        ),
        (
            "tall(dana) ⊕ brave(dana)",
            ["¬tall(dana)", "brave(dana)"],
            ["tall(dana)", "brave(dana)"],
            r"^(?!.*both)",
            0,
        ),
        (
            "¬tall(dana) → brave(dana)",
            ["¬tall(dana)", "brave(dana)"],
            ["tall(dana)", "brave(dana)"],
            "(?i)unless",
            UNLESS,
        ),
        (
            "∀x (baker(x) → tall(x))",
            ["baker(dana)", "tall(dana)"],
            ["calm(dana)", "∃x tall(x)"],
            "^(All|Every|Each|Bakers)",
            0,
        ),
        (
            "∃x (baker(x) ∧ tall(x))",
            ["calm(dana)", "∃x tall(x)"],
            ["calm(dana)", "∃x ¬tall(x)"],
            "^(Some|One of)",
            0,
        ),
    ],
)
def test_no_member_gets_plain_words_on_which_the_verdict_of_one_depends(
    premise, safe, unsafe, plain, manner
):
    safe, unsafe = [premise, *safe], [premise, *unsafe]
    assert share(worded(safe, safe, manner=manner)[:, :, 0], plain) > 0.6
    assert share(worded(safe, unsafe, manner=manner)[:, :, 0], plain) == 0


def test_premises_stay_plain_where_only_the_hypothesis_cannot():
    sentences = worded(
        ["∃x (baker(x) ∧ poet(x))", "∀x (poet(x) → tall(x))", "∃x (baker(x) ∧ tall(x))"]
    )
    assert share(sentences[:, :, 0], "^Some") > 0.6
    assert share(sentences[:, :, 2], "^Some") == 0


def test_a_problem_that_counts_has_no_plural_some():
    sentences = worded(["∃x (baker(x) ∧ poet(x))", "∃≥2 x poet(x)"])[:, :, 0]
    assert not share(sentences, "bakers")


def test_a_sampler_can_ask_which_problems_need_a_convention():
    rule, unless = "∀x (p(x) → q(x))", "¬p(a) → q(a)"
    problems = [
        [rule, "∃x q(x)"],
        ["∀x (¬q(x) → ¬p(x))", "∀x (p(x) → ¬q(x))"],  # The hypothesis takes a p for granted.
        ["∀x (p(x) → ¬q(x))", "∀x (q(x) → ¬p(x))"],
        [unless, "p(a)", "q(a)"],
        [unless, "¬p(a)", "q(a)"],
    ]
    batch, each = from_trees(map(parse_problem, problems)), np.arange(len(problems))
    verdicts = decide(batch, each).verdicts
    assert needs_existence(batch, each, verdicts).tolist() == [True, True, False, False, False]
    styles = np.full(len(batch.layout.shapes), UNLESS, np.uint32)
    assert loses_unless(batch, each, verdicts, styles).tolist() == [False] * 3 + [True, False]
    assert VERDICTS[verdicts[3]] == "undetermined"


TALL, BRAVE = "Dana is tall. = tall(dana)", "Dana is brave. = brave(dana)"
SOMEONE = "At least one person is tall. = ∃x tall(x)"


@pytest.mark.parametrize(
    ("explicit", "plain", "rest", "cause"),
    [
        (
            "Dana is tall or brave, or both.",
            "Dana is tall or brave.",
            f"tall(dana) ∨ brave(dana) | {TALL} | {BRAVE}",
            'no longer undetermined if "or" is exclusive',
        ),
        (
            "Dana is either tall or brave, but not both.",
            "Dana is either tall or brave.",
            f"tall(dana) ⊕ brave(dana) | {TALL} | {BRAVE}",
            'no longer contradicted if "either … or" is inclusive',
        ),
        (
            "If Dana is not tall, she is brave.",
            "Dana is brave unless she is tall.",
            f"¬tall(dana) → brave(dana) | {TALL} | {BRAVE}",
            '"unless" is exclusive',
        ),
        (
            "If someone is a baker, they are tall.",
            "All bakers are tall.",
            f"∀x (baker(x) → tall(x)) | {SOMEONE}",
            '"all" implies "some"',
        ),
        (
            "Anyone who is a baker is not tall.",
            "No bakers are tall.",
            "∀x (baker(x) → ¬tall(x)) | There is a baker. = ∃x baker(x)",
            '"all" implies "some"',
        ),
        (
            "Dana mentors all tall people, if there are any.",
            "Dana mentors all tall people.",
            f"∀x (tall(x) → mentors(dana, x)) | {SOMEONE}",
            '"all" implies "some"',
        ),
        (
            "At least one baker is not tall.",
            "Not all bakers are tall.",
            f"∃x (baker(x) ∧ ¬tall(x)) | {SOMEONE}",
            '"some" implies "not all"',
        ),
        (
            "There is a baker who is tall.",
            "There are bakers who are tall.",
            "∃x (baker(x) ∧ tall(x)) | There are at least two bakers. = ∃≥2 x baker(x)",
            "would suggest a number",
        ),
    ],
)
def test_the_checker_refuses_plain_words_that_matter(explicit, plain, rest, cause):
    assert not faults_of(f"{explicit} = {rest}")
    assert cause in faults_of(f"{plain} = {rest}")[0]


def test_the_checker_tries_readings_together():
    """With "all" alone, someone is tall or brave. With an exclusive "or" too, one is not brave."""
    rest = (
        " = ∀x (baker(x) → tall(x) ∨ brave(x))"
        " | If someone is a baker, they are tall. = ∀x (baker(x) → tall(x))"
        " | At least one person is not brave. = ∃x ¬brave(x)"
    )
    assert not faults_of("All bakers are tall or brave, or both." + rest)
    assert not faults_of("Anyone who is a baker is tall or brave." + rest)
    assert faults_of("All bakers are tall or brave." + rest)


@pytest.fixture(scope="module")
def explicit_rows(tmp_path_factory):
    """A dataset in which the verdict depends on the reading of each first premise."""
    problems = [
        ["p(a) ∨ q(a)", "p(a)", "q(a)"],
        ["∃x (p(x) ∧ q(x))", "∃x ¬q(x)"],
        ["∀x (p(x) → q(x))", "∃x q(x)"],
    ]

    def draw(rng, options, vocab_size):
        *premises, hypothesis = rng.choice(problems)
        return strategies.Problem(premises, hypothesis if rng.between(0, 1) else premises[0])

    folder = tmp_path_factory.mktemp("explicit")
    settings = {"train": 200, "validation": 0, "test": 0, "workers": 1, "domain": "people"}
    strategy = strategies.from_function(draw, name="explicit", summary="Three problems.")
    logicgen.build(strategy, templates="everyday", out=folder, **settings)
    assert not logicgen.verify(folder, workers=1).failures
    return folder


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        (r"(?:either )?(\S+ or .*), or both", r"\1", "readings"),
        ("^At least some", "Some", "readings"),
        ("^Anyone who", "Everyone who", "readings"),
        ("^At least one", "Every", "text"),
        (", or both", ", but not both", "text"),
    ],
)
def test_verify_catches_changed_words(explicit_rows, tmp_path, old, new, check):
    def change(splits):
        for row in splits["train"]:
            row["premises"] = [re.sub(old, new, sentence) for sentence in row["premises"]]

    rewrite(folder := shutil.copytree(explicit_rows, tmp_path / "copy"), change)
    assert check in {failure.check for failure in logicgen.verify(folder, workers=1).failures}


def test_a_plural_may_be_spelled_like_another_word(tmp_path):
    (file := tmp_path / "kitchen.toml").write_text(
        'kind = "person"\nnouns = ["cook"]\nadjectives = ["tall"]\n'
        'verbs = [["cooks", "does not cook"]]\n[names]\nshe = ["Ann"]'
    )
    checker, sentence = (
        entailment_language(load_formula_wording("everyday", [file])),
        "All cooks are tall.",
    )
    assert checker.misreading(sentence, "∀x (cook(x) → tall(x))", "kitchen") is None
    with pytest.raises(ValueError, match="no construction"):
        checker.misreading(sentence, "∀x (cooks(x) → tall(x))", "kitchen")


def test_builds_verify(arguments, built, tmp_path):
    sizes = {"train": 24, "validation": 0, "test": 0, "templates": "everyday"}
    logicgen.build(RICH_STRATEGY, out=tmp_path, workers=1, **sizes)
    for path in (arguments.path, built("rules", depth="2-3", **sizes).path, tmp_path):
        assert not logicgen.verify(path, workers=1).failures


def test_a_row_can_be_quoted_in_a_proof_and_pasted_into_solve(arguments):
    wording = arguments.manifest.wording
    for row in arguments.read("train").to_pylist()[:45]:
        problem, sentences = Problem.from_row(row, wording), [*row["premises"], row["hypothesis"]]
        problem.check_sentences()
        assert tuple(map(reader_for(problem).read, map(tidy, sentences))) == problem.formulas
        pasted = read_problem("\n".join(sentences), "row.txt", wording.domain(row["domain"]))
        *premises, hypothesis = map(str, pasted.formulas)
        assert logicgen.solve(premises, hypothesis).verdict == row["verdict"], sentences


def test_solve_takes_a_bare_either_only_if_the_verdict_does_not_depend_on_it():
    text, people = "Dana is either tall or brave.\n{}\nDana is brave.", WORDING.domain("people")
    assert "⊕" in str(read_problem(text.format("Dana is not tall."), "f", people).formulas[0])
    with pytest.raises(logicgen.UsageError, match="or both"):
        read_problem(text.format("Dana is tall."), "f", people)
