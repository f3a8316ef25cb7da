"""Recipes, ranges and sizes as people write them: the right result, or a message that helps."""

import contextlib
import itertools
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logicgen.errors import UsageError
from logicgen.recipe import Part, make_recipe, parse_recipe, resized
from logicgen.settings import number_range, size


@pytest.fixture
def read(tmp_path):
    def run(text, **flags):
        (tmp_path / "mine.toml").write_text(text, "utf-8")
        return make_recipe(tmp_path / "mine.toml", **flags)

    return run


def test_a_flag_beats_a_part_which_beats_the_top_of_the_file(read):
    text = """
        atoms = "6-7"
        vocab-size = 40
        [splits]
        train = [{ size = "3k" }, { size = 1e3, atoms = 8 }, { size = 0, strategy = "patterns" }]
        test_rp = { strategy = "rp", depth = [1, 2], size = 100 }
    """

    def summary(**flags):
        parts = read(text, **flags).parts
        return [(part.size, str(getattr(part.options, "atoms", ""))) for part in parts]

    assert summary() == [(3000, "6-7"), (1000, "8"), (0, ""), (100, "6-7")]
    assert summary(atoms=9, train=400, test=0) == [(300, "9"), (100, "9"), (0, ""), (0, "9")]
    assert [part.repeats for part in read(text).parts] == [False, False, True, False]
    assert not any(part.repeats for part in read(text, repeats=False).parts)
    assert len(read(text, vocab_size=50).wording.vocabulary) == 50


def test_all_parts_share_the_largest_vocabulary_that_one_would_have(read):
    assert len(read("[splits]\ntrain = [{}, {strategy = 'rp'}]").wording.vocabulary) == 150


def test_a_path_in_the_file_starts_at_the_file_and_one_in_a_flag_does_not(read, tmp_path):
    text = "strategy = 'wordnet'\nwordnet = 'dict'"
    assert read(text).tables.options.wordnet == tmp_path / "dict"
    assert read(text, wordnet="dict").tables.options.wordnet == Path("dict")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sed = 1", "Did you mean 'seed'?"),
        ("atom = 5", "Did you mean 'atoms'?"),
        ("[[split.train]]", "Did you mean 'splits'?"),
        ("[[splits.trian]]", "Did you mean 'train'?"),
        ("[[splits.dev]]", "Start its name with train, validation or test"),
        ("[[splits.train]]\nsise = 5", "Did you mean 'size'?"),
        ("[[splits.train]]\nstratgy = 'rp'", "Did you mean 'strategy'?"),
        ("[[splits.train]]\ndepth = 2\nstratgy = 'rp'", "Did you mean 'strategy'?"),
        ("stratgy = 'rp'\n[[splits.train]]\ndepth = 2", "Did you mean 'strategy'?"),
        ("[[splits.train]]\nstrategy = 'pattern'", "Did you mean 'patterns'?"),
        ("[[splits.train]]\n[[splits.train]]\npremisses = 2", "part 2 of the recipe's split train"),
        ("[[splits.test_x]]\natoms = '5-40'", "split test_x: --atoms 5-40 needs at least 40"),
        ("templates = 'papr'", "Did you mean 'paper'?"),
        ("[[splits.train]]\nseed = 1", "Move it to the top"),
        ("[splits]\ntrain = {}\nvocab-size = 30", "Move it to the top"),
        ("[[train]]\nsize = 5", "[[splits.train]]"),
        ("[splits]\ntrain = '5k'", "[[splits.train]]"),
        ("[splits]", "lists no splits"),
        ("validation = 10\n[[splits.train]]", "no validation split"),
        ("vocab_size = 30\nvocab-size = 40", "twice"),
        ("train = 100.000", "not a number of rows"),
        ("train = 10k", "straight quotes"),
        ("atoms = 5-9", "straight quotes"),
        ("strategy = “rp”", "straight quotes"),
        ("seed = 1\nseed = 2\n", "`seed = 2`"),
        pytest.param("seed = 0x" + "f" * 5000, "not valid TOML", id="endless number"),
        ('{"format_version": 1}', "--from-manifest"),
        ("```toml\nseed = 1\n```", "backticks"),
        ("seed =\xa01", "U+00A0"),
        ("# nothing yet", "sets nothing"),
        ("strategy = 'patterns'\npattern = []", "--pattern names nothing"),
        ("[[splits.train]]\nstrategy = 'natlog'", "Build it alone"),
        ("[[splits.train]]\nrepeats = 'no'", "true or false"),
        ("[[splits.train]]\nsize = '1b'\n[[splits.test]]", "1 to 1,000,000,000"),
    ],
)
def test_a_mistake_is_named_with_its_fix(read, text, words):
    with pytest.raises(UsageError) as error:
        read(text)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--recipe papr", "Did you mean 'paper'?"),
        ("--recipe absent.toml", "There is no file"),
        ("--recipe paper --strategy rp", "not both"),
        ("--recipe paper --terms 5", "cannot take --terms"),
        ("--recipe paper --atoms 3", "split test_lp"),
    ],
)
def test_wrong_flags_for_a_recipe_are_refused(cli, flags, words):
    assert words in cli("build", *flags.split(), code=2).output


def sizes_of(weights, rows):
    return [part.size for part in resized([Part("sat", None, each) for each in weights], rows)]


@given(st.lists(st.integers(0, 40), min_size=1, max_size=5).filter(any), st.integers(0, 300))
def test_no_part_shrinks_when_its_split_grows(weights, rows):
    smaller, larger = sizes_of(weights, rows), sizes_of(weights, rows + 1)
    assert sum(smaller) == rows
    assert all(a <= b for a, b in zip(smaller, larger, strict=True))
    assert all(a > rows * b / sum(weights) - 2 for a, b in zip(smaller, weights, strict=True))
    assert sizes_of(weights, sum(weights)) == weights
    assert sum(each % 2 for each in sizes_of([2 * each for each in weights], rows)) == rows % 2


@given(st.integers(0, 10**9), st.integers(0, 1000))
def test_every_spelling_of_a_size_or_a_range_gives_its_numbers(rows, low):
    spellings = [rows, f" {rows}", f"{rows:_}", f"{rows / 1e3:.3f}k", f"{rows / 1e6:.6f} M"]
    assert {size(each, "--train") for each in spellings} == {rows}
    high = low + rows
    spellings = [f"{low}-{high}", f"{low} – {high}", (low, high), [str(low), high]]
    assert {number_range(each, "--atoms") for each in spellings} == {(low, high)}


near_numbers = st.text("0123456789-–_.,kKM e+٣²", max_size=8)
names = st.sampled_from(["sat", "rp", "lp", "patterns", "natlog", "paper", "random", "5-9", "1k"])
scalars = st.one_of(
    names, st.integers(-1, 40), near_numbers, st.text(), st.booleans(), st.floats(), st.none()
)
values = scalars | st.lists(scalars, max_size=3) | st.dictionaries(st.text(), scalars, max_size=1)


@given(values)
def test_anything_is_a_size_or_a_range_that_reads_back_or_else_is_refused(value):
    for parse in (size, number_range):
        try:
            parsed = parse(value, "--flag")
        except UsageError as error:
            assert "--flag" in str(error)
        else:
            assert parse(str(parsed), "--flag") == parsed


PART_KEYS = ["strategy", "size", "repeats", "atoms", "premises", "depth", "literals", "pattern"]
TOP_KEYS = ["name", "seed", "license", "train", "vocab-size", "vocabulary", "templates", "splits"]
parts = st.dictionaries(st.sampled_from(PART_KEYS), names | st.integers(0, 9) | values, max_size=2)
splits = st.dictionaries(
    st.sampled_from(["train", "test", "test_a", "x"]), parts | st.lists(parts, max_size=2)
)


@given(splits, st.dictionaries(st.sampled_from(TOP_KEYS + PART_KEYS), values, max_size=1))
def test_any_data_is_refused_or_gives_a_recipe_that_survives_its_manifest(tmp_path, splits, top):
    for data in ({"splits": splits}, {"splits": splits, **top}, top):
        try:
            recipe = parse_recipe(data, {}, folder=tmp_path)
        except UsageError:
            continue
        stored = json.loads(json.dumps(recipe.to_json()))
        assert parse_recipe(stored, {}, recipe.wording) == recipe


@given(
    st.lists(st.tuples(st.integers(0, 110), st.text('[]{}=."\n\\#,x1-', max_size=2)), max_size=3)
)
def test_a_slip_of_the_keyboard_never_gives_a_traceback(read, slips):
    text = 'seed = 1\n[[splits.train]]\nsize = "1k"\natoms = [5, 9]\n[splits]\n'
    text += 'test = { strategy = "rp", depth = "1-2" }\n'
    for at, typed in slips:
        text = text[:at] + typed + text[at + 1 :]
    with contextlib.suppress(UsageError):
        assert all(part.size >= 0 for part in itertools.chain(*read(text).splits.values()))


def test_a_short_vocabulary_file_is_refused_with_a_fix_that_works(tmp_path):
    (file := tmp_path / "few.txt").write_text("tall\nbrave\ncalm\n")
    with pytest.raises(UsageError, match=r"--atoms 5-9 needs .* add lines to it, or lower"):
        make_recipe(vocabulary=file)
    assert len(make_recipe(vocabulary=file, atoms="2-3").wording.vocabulary) == 3
