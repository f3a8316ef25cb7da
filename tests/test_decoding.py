from typing import Annotated, Literal

import msgspec
import numpy as np
import pytest

from logicgen import UsageError
from logicgen.decoding import decode
from logicgen.settings import parse_value


class Part(msgspec.Struct, forbid_unknown_fields=True):
    rows: Annotated[int, msgspec.Meta(ge=1)]
    pool: Literal["train", "test"] = "train"
    words: str | list[str] | None = None


class Whole(msgspec.Struct):
    parts: list[Part] = []
    named: dict[str, Part] = {}


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"rows": "ten"}, "parts[0].rows is 'ten'. It must be a whole number, written in digits."),
        ({"rows": True}, "parts[0].rows is True. It must be a whole number"),
        ({"rows": 0}, "parts[0].rows is 0. It must be at least 1."),
        ({}, "parts[0].rows is missing."),
        ({"rows": 1, "pol": 1}, "Unknown key in parts[0]: 'pol'. Did you mean 'pool'?"),
        ({"rows": 1, "pool": "dev"}, "parts[0].pool is 'dev'. It must be one of: test, train."),
        ({"rows": 1, "words": 3}, "parts[0].words is 3. It must be text, in quotes; or a list"),
        ({"rows": 1, "words": ["a", 3]}, "parts[0].words[1] is 3. It must be text"),
        (7, "parts[0] is 7. It must be a table."),
    ],
)
def test_a_mismatch_names_its_place_and_what_belongs_there(part, message):
    with pytest.raises(UsageError) as raised:
        decode(Whole, {"parts": [part]})
    assert str(raised.value).startswith(message)


def test_a_mismatch_inside_a_dictionary_names_its_field():
    with pytest.raises(UsageError, match=r"^file\.named\.\*\.rows is wrong\. It must be at least"):
        decode(Whole, {"named": {"a": {"rows": 0}}}, "file")


@pytest.mark.parametrize(
    ("kind", "value", "parsed"),
    [(int, " 07", 7), (int, np.int8(7), 7), (float, ".5", 0.5), (float, np.float32(2), 2.0)],
)
def test_a_number_is_read_as_users_write_it(kind, value, parsed):
    assert repr(parse_value(kind, value, "--x")) == repr(parsed)


@pytest.mark.parametrize(
    ("kind", "value"),
    [(int, 1.5), (int, "1e3"), (int, True), (float, "nan"), (float, np.inf), (bool, "false")],
)
def test_a_value_that_could_be_misread_is_refused(kind, value):
    with pytest.raises(UsageError, match=r"^--x is .*\. It must be"):
        parse_value(kind, value, "--x")
