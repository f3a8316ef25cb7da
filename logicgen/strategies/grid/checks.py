"""What `verify` asks of a grid. Its clues are read back with none of the code that wrote them."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...rows.puzzle_checks import spare_premises
from ...rows.row_type import Row

Domains = Sequence[Mapping[str, Any]]
_COMPOUNDS = {
    "Either (.+) or (.+)": "{} ⊕ {}",
    "If (.+), then (.+)": "{} → {}",
    "Exactly two of these are true: (.+); (.+); (.+)": "#({}, {}, {}) = 2",
    "(.+)": "{}",
}
_RELATIONS = {
    "before": "{0} < {1}",
    "after": "{1} < {0}",
    "next_to": "next({0}, {1})",
    "between": "between({0}, {1}, {2})",
}


@functools.lru_cache(maxsize=256)
def _pattern(phrase: str) -> re.Pattern[str]:
    return re.compile("(.+)".join(map(re.escape, phrase.split("{}"))))


def read(row: Row, domains: Domains) -> list[str]:
    """The formula that each of the row's sentences says."""
    reader = Reader(row, domains)
    clues = row["premises"][1 + len(reader.rules) :]
    return ["⊤", *reader.rules, *map(reader.clue, clues)]


def check(row: Row) -> Iterator[str]:
    """`read` has shown that the formulas are those of the sentences."""
    formulas = row["premise_formulas"]
    if not formulas[1].endswith(f"..{row['tier']}"):
        yield "its tier is not its number of items"
    for place in spare_premises(formulas):
        yield f"the clue {formulas[place]} can be dropped"


class Reader:
    """It learns a puzzle's values from the lists at its start, and then reads clues about them."""

    def __init__(self, row: Row, domains: Domains) -> None:
        (self._domain,) = (each for each in domains if each["name"] == row["domain"])
        self.attributes: list[str] = []
        self.rules: list[str] = []
        self._subjects: dict[str, str] = {}
        self._predicates: dict[str, str] = {}
        scene, *lists = row["premises"][: 1 + row["attributes"]]
        (items,) = {self._learn(sentence) for sentence in lists}
        if scene != self._domain["scene"].replace("{}", str(items)):
            raise ValueError(f"{scene!r} is not the scene of its domain")
        for place in range(1, items + 1):
            self._learn_predicates(self._domain["at"], str(place), str(place))

    def _learn(self, sentence: str) -> int:
        """Note the values that a sentence lists, and return their number."""
        pattern = rf"Each {re.escape(self._domain['kind'])} has a different (.+): (.+) or (.+)\."
        if not (found := re.fullmatch(pattern, sentence)):
            raise ValueError(f"{sentence!r} does not list an attribute's values")
        (attribute,) = (each for each in self._domain["attributes"] if each["name"] == found[1])
        values = {value: value.replace(" ", "_") for value in (*found[2].split(", "), found[3])}
        for value, name in values.items():
            subject = attribute["subject"].replace("{}", value)
            self._subjects[subject] = self._subjects[subject[0].upper() + subject[1:]] = name
            self._learn_predicates(attribute["verb"], value, name)
        self.attributes.append(attribute["name"])
        self.rules.append(f"{{{', '.join(values.values())}}} = 1..{len(values)}")
        return len(values)

    def _learn_predicates(self, forms: Sequence[str], word: str, name: str) -> None:
        for form, sign in zip(forms, "=≠", strict=True):
            self._predicates[form.replace("{}", word)] = f"{sign} {name}"

    def clue(self, sentence: str) -> str:
        for pattern, formula in _COMPOUNDS.items():
            if found := re.fullmatch(rf"{pattern}\.", sentence):
                return formula.format(*map(self._statement, found.groups()))
        raise ValueError(f"{sentence!r} is no clue")

    def _statement(self, text: str) -> str:
        readings = [
            reading
            for space in re.finditer(" ", text)
            if (name := self._subjects.get(text[: space.start()]))
            for reading in self._readings(name, text[space.end() :])
        ]
        if len(readings) != 1:
            raise ValueError(f"{text!r} has {len(readings)} readings")
        return readings[0]

    def _readings(self, name: str, predicate: str) -> Iterator[str]:
        if predicate in self._predicates:
            yield f"{name} {self._predicates[predicate]}"
        for relation, formula in _RELATIONS.items():
            found = _pattern(self._domain[relation]).fullmatch(predicate)
            if found and all(other in self._subjects for other in found.groups()):
                yield formula.format(name, *map(self._subjects.get, found.groups()))
