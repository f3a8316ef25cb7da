"""A wording goes into a manifest and comes back, and a stranger's is checked before use."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wording_cases import say, write_pack

from logicgen.errors import UsageError
from logicgen.wording.frames import Wording
from logicgen.wording.packs import BUILT_IN_PACKS, load_wording, mislabelled
from logicgen.wording.sentence_parser import Parser

PAPER = load_wording("paper", None, 2, 2)
WORDS = list(PAPER.vocabulary)


def stored(wording):
    return json.loads(json.dumps(wording.to_json()))


@pytest.mark.parametrize("pack", BUILT_IN_PACKS)
@pytest.mark.parametrize("words", [None, "tall\nin bed\n", "it rains,it is dry\nx,y\n"])
def test_a_built_in_pack_survives_the_manifest_and_keeps_its_name(tmp_path, pack, words):
    (tmp_path / "v.txt").write_text(words or "", "utf-8")
    wording = load_wording(pack, words and tmp_path / "v.txt", 2)
    read = Wording.from_json(stored(wording), list(wording.vocabulary))
    assert read == wording
    assert mislabelled(read) is None


def test_the_stored_form_is_fixed_and_does_not_grow_with_the_built_in_vocabulary():
    assert stored(load_wording("paper", None, 5000, 2)) == {
        "format_version": 1,
        "pack": "paper",
        "source": "built-in",
        "word_list": "neutral",
        "phrasings": [{"name": "main", "negative": "is not"}],
        "frames": ["{+^}.", "{+^} or {+}.", "If {-} then {+}."],
        "explanation": {},
    }


def test_braces_in_a_form_stay_text(tmp_path):
    wording = load_wording(write_pack(tmp_path, '{+}{ {{- literals | join(", ") -}} }'), None, 2)
    assert say(wording, [[1]]) == ["{+}{Alice is honest}"]
    assert Wording.from_json(stored(wording), WORDS) == wording


@pytest.mark.parametrize(
    ("change", "words", "reason"),
    [
        ({"frames": ["{+^}.", "{+^} or {+}.", "If {+} then {+}."]}, WORDS, "If {+} then {+}."),
        ({"frames": ["{+^}.", "{+^} or {+}."]}, WORDS, "sentence forms"),
        ({"phrasings": [{"name": "main", "negative": ["Alice is rich", "x"]}]}, WORDS, "negate"),
        (
            {
                "source": "properties",
                "word_list": None,
                "phrasings": [{"name": "main", "negative": "¬"}],
            },
            WORDS,
            "negate",
        ),
        ({"explanation": {"entailed": "It does not follow."}}, WORDS, "explanations"),
        ({}, WORDS[::-1], "not the built-in one"),
    ],
)
def test_a_wording_that_only_claims_to_be_built_in_is_found_out(change, words, reason):
    assert reason in mislabelled(Wording.from_json(stored(PAPER) | change, words))


@pytest.mark.parametrize(
    ("change", "words", "reason"),
    [
        ({"format_version": 2}, WORDS, "Upgrade logicgen"),
        ({"frames": ["{+} or {+}."]}, WORDS, "no length left out"),
        ({"frames": ["{0.__class__}"]}, WORDS, "cannot be read"),
        ({"frames": ["{+other}"]}, WORDS, "cannot be read"),
        ({"frames": ["no slot"]}, WORDS, "1 to 32 slots"),
        ({"phrasings": [{"name": "main", "negative": ["x"]}]}, WORDS, "as many phrases"),
        ({"explanation": {"source": "{number.__class__}"}}, WORDS, "no such phrasing"),
        ({}, ["a", ""], "vocabulary"),
        ({}, ["a", "\ud800"], "control character"),
        ({}, None, "vocabulary"),
    ],
)
def test_a_damaged_wording_is_refused_with_the_reason(change, words, reason):
    with pytest.raises(UsageError, match=reason):
        Wording.from_json(stored(PAPER) | change, words)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("{}+-^ax.\n", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "positive", "negative", "fact"]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=100)
@given(st.sampled_from([*stored(PAPER), "vocabulary"]), ANY_JSON)
def test_any_json_gives_a_clear_error_or_a_wording_that_works(key, value):
    data = stored(PAPER) | {"vocabulary": WORDS, key: value}
    try:
        wording = Wording.from_json(data, data["vocabulary"])
    except UsageError:
        return
    assert Wording.from_json(stored(wording), wording.vocabulary) == wording
    try:
        assert Parser(wording).parse(say(wording, [[1]])[0]) == (1,)
    except ValueError as error:
        assert "ambiguous" in str(error)
