"""An argument while it is drawn, and its two edited copies."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...logic.batch import Ints
from ...logic.kernel.workspace import record_type
from ...rng import Generator
from ..trios import MEMBERS
from .menus import LETTERS, SLOTS

INDIVIDUALS, RELATIONS = 4, 4
FIRST_PROPERTY = INDIVIDUALS + RELATIONS
"""Symbols are individuals, relations and then two for each property. The second asks for a noun."""
ASKED, OPPOSED, GRANTED, FIRST_PREMISE = range(4)
"""The places of the hypothesis, its opposite, anything that makes them clash, and the premises."""
ENTAILED, CONTRADICTED, UNDETERMINED = range(MEMBERS)

_MOST_RESULTS = 3


class Draft(NamedTuple):
    rng: Generator
    members: Ints
    sentences: Ints
    """Those of the entailed member, by place."""
    results: Ints
    """What the last rule wrote."""
    bound: Ints
    """For each letter, what a slot would hold."""
    properties: Ints
    """Their symbols. Those after the first `counts.properties` are `new`, and not yet used."""
    most_properties: int
    counts: NDArray[Any]


def new_draft(places: int, most_properties: int) -> Draft:
    members = np.zeros((MEMBERS, FIRST_PREMISE + places, 1 + SLOTS), np.int32)
    return Draft(
        rng=np.zeros(1, np.uint64),
        members=members,
        sentences=members[ENTAILED],
        results=np.zeros((_MOST_RESULTS, 1 + SLOTS), np.int32),
        bound=np.zeros(len(LETTERS), np.int32),
        properties=np.zeros(most_properties + len(LETTERS), np.int32),
        most_properties=most_properties,
        counts=np.zeros(1, record_type("theme", "end", "properties", "new", "favourite")),
    )
