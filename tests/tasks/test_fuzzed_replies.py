"""Whatever a reply holds, each task gives a mark or finds it unreadable."""

import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from task_cases import posed

from logicgen.tasks import Mark, Rules, make_task, read_reply, record_of, task_names

STRAYS = [
    *"()[]{}=,.:;\"'`$#^-\\\n\0\ud800²٣İß¬∧∨⊕→↔∀∃⊤⊥≠",
    *("Answer: ", r"\boxed{", r"\forall x", " x ", " not ", " or ", "∃≥20 y ", "∃=0 ", " = "),
    *("9" * 5000, "(" * 400, "¬" * 400, "1-999999", "premises ", "countermodel ", "\n1. "),
]
# Each is repeated to make a reply as long as a model's context.
FLOODS = ["(", "¬", "∀x ", "1, ", "1-999 ", "a_", "\\boxed{", "Answer: ", "not ", "- ", " (i.e. "]


@pytest.fixture(scope="module", params=task_names())
def examples(request, small_trios, small_knights):
    """A few records of one task, each with the end of its worked reply."""
    task = make_task(request.param)
    asked = posed(task.name, small_knights if task.name == "puzzle" else small_trios, 3)
    return [(record_of(task, *each), task.reply(*each, "certificate")[-600:]) for each in asked]


def grade(record, text, strict=False):
    mark = make_task(record["task"]).grade(read_reply(text), record, Rules(strict, partial=True))
    assert mark is None or (isinstance(mark, Mark) and 0 <= mark.credit <= 1)
    hash(mark)
    return mark


def test_an_edited_reply_is_marked_or_unreadable(examples, request):
    outcomes = set()

    @settings(max_examples=2000 if request.config.getoption("--slow") else 30)
    @given(st.sampled_from(examples), st.booleans(), st.data())
    def check(example, strict, data):
        record, reply = example
        pieces = re.findall(r"\w+|\W", reply)
        new = st.lists(st.sampled_from(STRAYS + pieces[-30:]) | st.text(max_size=3), max_size=4)
        edits = st.tuples(st.integers(0, 30) | st.integers(0, len(pieces)), st.integers(0, 2), new)
        for back, removed, added in data.draw(st.lists(edits, max_size=4)):
            start = max(0, len(pieces) - back)
            pieces[start : start + removed] = added
        outcomes.add(grade(record, "".join(pieces), strict) is None)

    check()
    assert outcomes == {False, True}


def test_a_flood_earns_nothing(examples, request):
    record, _ = examples[0]
    lengths = (600, 1900, 200_000) if request.config.getoption("--slow") else (600,)
    for piece, length in itertools.product(FLOODS, lengths):
        mark = grade(record, "Answer: " + piece * (length // len(piece)))
        assert not (mark and mark.credit), piece
