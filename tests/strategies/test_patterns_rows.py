"""The eight inference patterns."""

import itertools
from collections import Counter

import pytest
from tampering import rewrite

import logicgen
from logicgen.strategies.patterns.checks import check_pattern

ENTAILED = ("weakening", "resolution", "contradiction", "tautology", "modus_ponens")
FALLACIES = ("strengthening", "abduction", "random")


def build(out, **flags):
    sizes = {"train": 300, "validation": 60, "test": 160}
    return logicgen.build("patterns", out=out, overwrite=True, **sizes | flags)


@pytest.fixture(scope="module")
def patterns(tmp_path_factory):
    return build(tmp_path_factory.mktemp("patterns") / "data")


def counts(dataset, split):
    return Counter(dataset.read(split)["strategy"].to_pylist())


def instances(atoms):
    """Every instance of each schema, as section 5.1 of the paper words it."""
    literals = [sign * atom for atom in atoms for sign in (1, -1)]

    def clauses(*lengths):
        return [each for m in lengths for each in itertools.product(literals, repeat=m)]

    shortened = [(a, b) for a in clauses(2, 3) for b in itertools.combinations(a, len(a) - 1)]
    short, pairs = clauses(1, 2), list(itertools.permutations(atoms, 2))
    return {
        "weakening": {((b,), a) for a, b in shortened},
        "resolution": {(((*a, x), (*b, -x)), a + b) for a in short for b in short for x in atoms},
        "contradiction": {(((x,), (-x,)), a) for a in clauses(1, 2, 3) for x in atoms},
        "tautology": {((a,), (x, -x)) for a in clauses(1, 2, 3) for x in atoms},
        "modus_ponens": {(((-a, b), (a,)), (b,)) for a, b in pairs},
        "strengthening": {((a,), b) for a, b in shortened},
        "abduction": {(((-a, b), (b,)), (a,)) for a, b in pairs},
        "random": {((a,), b) for a in clauses(1, 2, 3) for b in clauses(1, 2, 3)},
    }


def test_each_row_is_an_instance_of_its_schema_and_every_shape_occurs():
    schemas, shapes = instances([1, 2, 3]), {name: set() for name in ENTAILED + FALLACIES}
    for row in logicgen.preview("patterns", vocab_size=3, rows=1500).rows:
        premises, name = tuple(map(tuple, row["premise_clauses"])), row["strategy"]
        assert (premises, tuple(row["hypothesis_clause"])) in schemas[name]
        assert row["label"] == (name in ENTAILED)
        shapes[name].add(tuple(map(len, (*premises, row["hypothesis_clause"]))))
    for name, schema in schemas.items():
        assert shapes[name] == {tuple(map(len, (*premises, goal))) for premises, goal in schema}


def test_the_check_accepts_a_problem_for_exactly_the_schemas_that_it_fits():
    schemas = instances([1, 2])
    for problem in set().union(*schemas.values()):
        premises, hypothesis = list(map(list, problem[0])), list(problem[1])
        for name, schema in schemas.items():
            row = {"strategy": name, "premise_clauses": premises, "hypothesis_clause": hypothesis}
            assert (not list(check_pattern([row], None))) == (problem in schema)


def test_the_rows_of_a_seed_never_change_and_pass_verify(patterns):
    assert logicgen.verify(patterns).ok
    assert patterns.manifest.digest[:16] == "964a4bfdac75414b"


def test_shares_are_the_papers_and_the_card_says_that_test_is_uneven(patterns):
    assert counts(patterns, "train") == dict.fromkeys(ENTAILED, 30) | dict.fromkeys(FALLACIES, 50)
    assert counts(patterns, "validation") == {
        n: k // 5 for n, k in counts(patterns, "train").items()
    }
    assert counts(patterns, "test") == dict.fromkeys(ENTAILED + FALLACIES, 20)
    assert "not half and half in test:" in (patterns.path / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ({"tautology": 15, "weakening": 15, "random": 30}, 20),
        ({"resolution": 30, "modus_ponens": 30}, 30),
        ({"abduction": 60}, 60),
    ],
)
def test_a_subset_is_half_and_half_where_it_can_be(tmp_path, train, test):
    dataset = build(tmp_path / "data", pattern=list(train), train=60, test=60)
    assert counts(dataset, "train") == train
    assert counts(dataset, "test") == dict.fromkeys(train, test)
    assert logicgen.verify(dataset).ok


def test_order_and_repeats_of_the_flag_make_no_difference(cli, patterns, tmp_path):
    def shown(*names):
        return cli("preview", "--strategy", "patterns", *(f"--pattern={n}" for n in names)).stdout

    assert shown("random", "weakening") == shown("weakening", "random", "weakening")
    everything = build(tmp_path / "data", pattern=FALLACIES + ENTAILED)
    assert everything.manifest.digest == patterns.manifest.digest


def test_verify_notices_two_rows_that_swapped_patterns(tmp_path):
    def swap(rows):
        a, b = (next(r for r in rows["train"] if r["strategy"] == n) for n in ENTAILED[:2])
        a["strategy"], b["strategy"] = b["strategy"], a["strategy"]

    rewrite(build(tmp_path / "data").path, swap)
    assert [each.check for each in logicgen.verify(tmp_path / "data").failures] == ["promise"] * 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--no-repeats", "too few distinct problems"),
        ("--pattern modus_pones", "Did you mean 'modus_ponens'?"),
        ("--vocab-size 1", "Pass --vocab-size 2"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_cause(cli, flags, words):
    output = cli("build", "--strategy", "patterns", "--workers", 1, *flags.split(), code=2).output
    assert words in output
