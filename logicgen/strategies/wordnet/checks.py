"""The checker of WordNet rows.

The rows' paths must make up one taxonomy that gives every row its label. Where the same version
of WordNet is installed, each link is also looked up there, upwards; the producer goes downwards.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import pairwise

import pyarrow as pa

from ...errors import UsageError
from ...rows.relation import COLUMNS
from ...rows.relation_checks import Place, Splits, each_row
from ...rows.row_type import Column, Failure, check_columns
from .database import Nouns, read_nouns, version_in

WORDNET_COLUMNS = (
    *COLUMNS,
    Column(
        "path",
        pa.list_(pa.string()),
        "A shortest chain of WordNet's direct links from left to right: downwards for hypernym, "
        "upwards for hyponym, and by way of the shared hypernym for coordinate.",
    ),
)

Link = tuple[str, str]
"""A term and one of its direct hypernyms."""
Excluded = Callable[[Nouns], Container[str]]


def check_wordnet(
    splits: Splits,
    labels: Sequence[str],
    notice: str,
    *,
    by_pair: bool,
    whole: bool,
    excluded: Excluded,
) -> Iterator[Failure | str]:
    """Check each path against its label, the other paths and WordNet.

    `whole` says that no training rows were left out, and `excluded` gives the words that were.
    """
    if wrong := check_columns(next(iter(splits.values())).schema, WORDNET_COLUMNS):
        yield from wrong
        return
    links: dict[Link, Place] = {}
    rows = list(each_row(splits, "left", "label", "right", "path"))
    for place, left, label, right, path in rows:
        if claimed := _links(path or [], left, labels[label], right):
            links.update((link, place) for link in claimed if link not in links)
        else:
            yield Failure("path", f"{path} does not show {left} {labels[label]} {right}", *place)
    above = _ancestors(list(links))
    split_of = {(left, right): place[0] for place, left, _, right, _ in rows}
    for place, left, label, right, path in rows:
        up, down = above.get(left, {}).get(right, 0), above.get(right, {}).get(left, 0)
        claimed_way = (labels[label] == "hyponym", labels[label] == "hypernym")
        if (up > 0, down > 0) != claimed_way or left == right:
            yield Failure("label", f"the paths contradict {left} {labels[label]} {right}", *place)
        elif 0 < up + down < len(path or ()) - 1:
            yield Failure("path", f"{path} is not a shortest path", *place)
        if by_pair and split_of.get((right, left)) != place[0]:
            yield Failure("split", "its mirror image is not in the same split", *place)
        elif whole and (right, left) not in split_of:
            yield Failure("split", "its mirror image is in no split", *place)
    counts, group = {name: len(table) for name, table in splits.items()}, 2 if by_pair else 1
    tenth = len(rows) // group // 10 * group
    if set(counts) != {"train", "test"} or (whole and counts["test"] != tenth):
        yield Failure("counts", f"a tenth must be in test and the rest in train, not {counts}")
    yield from _look_up(links, notice, excluded)


def _links(path: Sequence[str], left: str, label: str, right: str) -> list[Link]:
    """The links that a path claims. None at all if its shape does not fit the row."""
    if len(path) < 2 or not all(path) or (path[0], path[-1]) != (left, right):
        return []
    if label == "coordinate":
        return [(left, path[1]), (right, path[1])] if len(path) == 3 else []
    return list(pairwise({"hyponym": path, "hypernym": path[::-1]}.get(label, [])))


def _ancestors(links: Sequence[Link]) -> Mapping[str, Mapping[str, int]]:
    """For each term, the terms above it, with the fewest links that lead to each."""
    parents: dict[str, set[str]] = {}
    for term, hypernym in links:
        parents.setdefault(term, set()).add(hypernym)
    above: dict[str, dict[str, int]] = {term: {} for term in parents}
    for term, found in above.items():
        newest, distance = parents[term], 1
        while newest:
            found |= dict.fromkeys(newest, distance)
            newest = {higher for each in newest for higher in parents.get(each, ())} - found.keys()
            distance += 1
    return above


def _look_up(
    links: Mapping[Link, Place], notice: str, excluded: Excluded
) -> Iterator[Failure | str]:
    unchecked = "The rows were checked against each other, but not against WordNet."
    if (version := version_in(notice)) is None:
        yield Failure("licence", "the manifest lacks WordNet's licence notice")
        return
    try:
        nouns = read_nouns()
    except UsageError as error:
        yield f"{unchecked} {error}"
        return
    if version_in(nouns.notice) != version:
        yield f"{unchecked} The one installed is not version {version}: set WNSEARCHDIR."
        return
    offensive = excluded(nouns)
    for (term, hypernym), place in links.items():
        for name in (name for name in (term, hypernym) if name.partition(".n.")[0] in offensive):
            yield Failure("offensive", f"{name} is offensive, and was to be left out", *place)
        if not _is_linked(nouns, term, hypernym):
            found = f"in WordNet, {hypernym} is not a direct hypernym of {term}"
            yield Failure("label", found, *place)


def _is_linked(nouns: Nouns, term: str, hypernym: str) -> bool:
    """A term is the first sense of its word, unless it is the full name of a synset."""
    try:
        lower, upper = (
            nouns.find(name) if ".n." in name else nouns.senses[name][0]
            for name in (term, hypernym)
        )
    except (UsageError, KeyError):
        return False
    return upper in nouns.synsets[lower].hypernyms
