"""The words of the atoms, and the built-in list of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..files import TEMPLATES
from .frames import WORD_LIST, Source


@dataclass(frozen=True)
class Vocabulary:
    """Columns with a value for each atom. `positive` and `negative` are always among them."""

    source: Source
    columns: dict[str, Sequence[str]]
    path: str = ""
    lines: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.columns["positive"])

    def place(self, atoms: Sequence[int]) -> str:
        """Where to look for these atoms, for a message."""
        if not self.path:
            return "The built-in vocabulary"
        *others, last = map(str, sorted({self.lines[abs(atom) - 1] for atom in atoms}))
        lines = f"lines {', '.join(others)} and" if others else "line"
        return f"{self.path}, {lines} {last}"


def describe(people: Sequence[str], properties: Sequence[str]) -> dict[str, Sequence[str]]:
    """The columns of the atoms "[person] is [property]"."""
    pairs = list(zip(people, properties, strict=True))
    return {
        "person": people,
        "property": properties,
        "positive": [f"{person} is {quality}" for person, quality in pairs],
        "negative": [f"{person} is not {quality}" for person, quality in pairs],
    }


def built_in_vocabulary(size: int) -> Vocabulary:
    """The first `size` atoms: every property of Alice, then every property of Bob, and so on."""
    people, properties = (
        (TEMPLATES / "words" / f"{name}.txt").read_text("utf-8").splitlines()
        for name in ("people", WORD_LIST)
    )
    count = len(properties)
    columns = describe(
        [people[atom // count] for atom in range(size)],
        [properties[atom % count] for atom in range(size)],
    )
    return Vocabulary("built-in", columns)
