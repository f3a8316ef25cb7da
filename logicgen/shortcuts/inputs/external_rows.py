"""Other people's problems as rows like ours. `_LAYOUTS` lists the sets of columns that are read."""

import ast
import contextlib
import itertools
import re
import reprlib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import UsageError
from ...logic.formulas.syntax import parse_problem
from ...rows.entailment import COLUMNS, FORMULA_COLUMNS, PAIR, TRIO
from ...tables import Record, csv_rows, header_line, read_table, under_header
from ...text_files import read_text
from .rows import CLAUSES, CONTRADICTED, ENTAILED, FORMULAS, UNDETERMINED

Fields = dict[str, Any]

SPLIT_SUFFIX = re.compile(r"\.(?:jsonl?|txt)_(train|test|val|valid|validation|dev|eval)$", re.I)
"""SimpleLogic keeps the JSON of a split in a file such as rows.json_train."""
_FOLIO, _PROVERQA = ("premises_fol", "conclusion_fol"), ("nl2fol", "conclusion_fol")
_NAMES = ("id", "pair", "trio", "strategy")
_KEPT = (*_NAMES, *CLAUSES, *FORMULAS, "label", "tier", "premises", "hypothesis")
# `given` is the verdict that a label names, and `reason` says why a problem cannot be read.
_OURS = [("place", pa.string()), ("given", pa.int8()), ("reason", pa.string())]
_CLAUSE_SCHEMA, _FORMULA_SCHEMA = (
    pa.schema([*((column.name, column.type) for column in columns if column.name in _KEPT), *_OURS])
    for columns in ((*COLUMNS, PAIR), (*FORMULA_COLUMNS, TRIO))
)
_FOLLOWS = "entailed|entailment|entails?|proved|provable|valid|follows"
# The first pattern takes "1" and "proved". The last takes "0" and "not_entailed", which do not
# say whether the hypothesis is contradicted.
_LABELS = {
    re.compile(rf"(label_)?1|true|yes|{_FOLLOWS}"): ENTAILED,
    re.compile(r"disproved|refuted|contradict(ion|ed|ory|s)"): CONTRADICTED,
    re.compile(r"neutral|unknown|uncertain|undetermined"): UNDETERMINED,
    re.compile(rf"(label_)?0|false|no|(not|non|no|un|in)_?({_FOLLOWS})"): None,
}


class RowReader:
    """Reads the splits of one dataset, which share a language and the numbers of named atoms."""

    def __init__(self) -> None:
        self._atoms: dict[str, int] = {}
        self._schema: pa.Schema | None = None

    def read(self, files: Sequence[Path]) -> Iterator[pa.Table]:
        for path in files:
            rows, is_empty = map(self._row, _records(path)), True
            while chunk := list(itertools.islice(rows, 2000)):
                is_empty = False
                yield pa.Table.from_pylist(chunk, self._schema)
            if is_empty:
                raise UsageError(f"{path} holds no problem. Name another file, or remove this one.")

    def _row(self, record: Record) -> Fields:
        fields = {name: value for name, value in record.fields.items() if value not in (None, "")}
        try:
            needed = next((names for names in _LAYOUTS if names[0] in record.fields), CLAUSES)
            if needed == _PROVERQA:
                fields["label"] = _option(fields)
            # FOLIO's training rows have no formula for the conclusion. They are left out.
            required = (needed[0],) if needed in (_FOLIO, _PROVERQA) else needed
            if missing := [name for name in (*required, "label") if name not in fields]:
                raise ValueError(
                    f"there is no {missing[0]}. Each problem needs a row or an object of its own, "
                    f"with a label and one of these: {'; '.join(map(', '.join, _LAYOUTS))}"
                )
            verdict = _verdict(fields["label"])
            row: Fields = {name: _text(fields.get(name)) for name in _NAMES}
            row |= {"label": int(verdict == ENTAILED), "tier": _tier(fields, "tier")}
            # A label of 1 may belong to a two-way task, so it names no verdict.
            row |= {"given": None if verdict == ENTAILED else verdict, "place": _text(record.place)}
            row |= _LAYOUTS[needed](fields, self._atoms)
        except ValueError as error:
            raise UsageError(f"{record.place}: {error}.") from None
        schema = _CLAUSE_SCHEMA if CLAUSES[0] in row else _FORMULA_SCHEMA
        self._schema = self._schema or schema
        if schema is not self._schema:
            raise UsageError(
                f"{record.place}: the data mixes clauses and formulas. Audit them apart."
            )
        return row


def _records(path: Path) -> Iterator[Record]:
    """A .txt file with no header is as Evans et al. (2018) write theirs: `(p>q),(~(p)|q),1,…`."""
    known = [names[0] for names in _LAYOUTS]
    if path.suffix.lower() != ".txt":
        yield from read_table(path, known, ".json" if SPLIT_SUFFIX.match(path.suffix) else None)
    elif (text := read_text(path)).lstrip().startswith(("{", "[")):
        raise UsageError(f"{path} holds JSON, but a .txt file is read as a table. Name it .json.")
    elif header_line(rows := csv_rows(text, path), known):
        yield from under_header(rows, known, path)
    else:
        for line, cells in rows.items():
            if len(cells) < 3:
                raise UsageError(f"{path}, line {line} needs a premise, a hypothesis and a label.")
            # Their ">" is an implication, which our parser spells "→". An arrow "->" stays.
            premise, hypothesis = (re.sub("(?<![-=])>", "→", cell) for cell in cells[:2])
            fields = {FORMULAS[0]: [premise], FORMULAS[1]: hypothesis, "label": cells[2]}
            yield Record(f"{path}, line {line}", line, fields)


def _clauses(fields: Fields, atoms: dict[str, int]) -> Fields:
    listed = _list(fields[CLAUSES[0]], CLAUSES[0], "[[1], [-1, 2]]")
    clauses = [_clause(clause, f"a clause of {CLAUSES[0]}") for clause in listed]
    clauses.append(_clause(fields[CLAUSES[1]], CLAUSES[1]))
    texts = [" ∨ ".join(map(str, clause)).replace("-", "¬") for clause in clauses]
    return {CLAUSES[0]: clauses[:-1], CLAUSES[1]: clauses[-1], **_sentences(fields, texts)}


def _formulas(fields: Fields, atoms: dict[str, int], names: Sequence[str] = FORMULAS) -> Fields:
    if names[1] not in fields:
        return {FORMULAS[0]: [], "reason": "The conclusion has no formula."}
    written = fields[names[0]]
    if isinstance(written, str) and not written.lstrip().startswith("["):
        written = [line for line in written.splitlines() if line.strip()]
    texts = [*_list(written, names[0], '["p -> q", "p"]'), fields[names[1]]]
    if wrong := [text for text in texts if not isinstance(text, str)]:
        raise ValueError(f'{reprlib.repr(wrong[0])} is no formula. Give text, such as "p -> q"')
    try:
        texts = list(map(str, parse_problem([_text(text) or "" for text in texts])))
    except UsageError as error:
        # An indented line shows where a syntax error lies, which needs a line of its own.
        return {FORMULAS[0]: [], "reason": _text(re.sub(r"\n .*", "", str(error)))}
    return {FORMULAS[0]: texts[:-1], FORMULAS[1]: texts[-1], **_sentences(fields, texts)}


def _folio(fields: Fields, atoms: dict[str, int]) -> Fields:
    """FOLIO's "False" means contradicted. The questions on one story count as one trio."""
    row, label = _formulas(fields, atoms, _FOLIO), fields["label"]
    given = CONTRADICTED if "false" in str(label).lower() else _verdict(label)
    return row | {"given": given, TRIO.name: " ".join(row[FORMULAS[0]])}


def _proverqa(fields: Fields, atoms: dict[str, int]) -> Fields:
    """`nl2fol` maps each sentence to its formula. In Parquet, other rows' sentences map to null."""
    if not isinstance(fields["nl2fol"], dict):
        raise ValueError('nl2fol is no object. Write it in JSON, as {"Bo hums.": "hums(Bo)"}')
    said = {sentence: text for sentence, text in fields["nl2fol"].items() if text is not None}
    question = {"hypothesis": fields["question"]} if "question" in fields else {}
    return _folio(fields | question | {"premises": [*said], _FOLIO[0]: [*said.values()]}, atoms)


def _option(fields: Fields) -> str:
    """ProverQA's answer "B" among the options "A) True" and "B) False" is the label "False"."""
    for option in _list(fields.get("options"), "options", '["A) True", "B) False"]'):
        letter, _, label = str(option).partition(")")
        if letter.strip() == str(fields.get("answer")).strip().upper():
            return label
    raise ValueError(f"the answer is {reprlib.repr(fields.get('answer'))}. Give an option's letter")


def _simplelogic(fields: Fields, atoms: dict[str, int]) -> Fields:
    def atom(name: Any) -> int:
        if type(name) not in (str, int):
            raise ValueError(f"{reprlib.repr(name)} is no atom. Give a word or a number")
        return atoms.setdefault(unicodedata.normalize("NFKC", str(name)).strip(), len(atoms) + 1)

    clauses, texts = [], []
    for rule in _list(fields["rules"], "rules", '[[["a", "b"], "c"]]'):
        if not (isinstance(rule, list) and len(rule) == 2 and isinstance(rule[0], list)):
            raise ValueError(f'{reprlib.repr(rule)} is no rule. Write it as [["a", "b"], "c"]')
        clauses.append([*(-atom(name) for name in rule[0]), atom(rule[1])])
        texts.append(f"If {' and '.join(map(str, rule[0]))} then {rule[1]}.")
    for fact in [*_list(fields["facts"], "facts", '["a", "b"]'), fields["query"]]:
        clauses.append([atom(fact)])
        texts.append(f"{fact}.")
    row = {CLAUSES[0]: clauses[:-1], CLAUSES[1]: clauses[-1], "tier": _tier(fields, "depth")}
    return row | _sentences({}, texts)


_LAYOUTS: dict[tuple[str, ...], Callable[[Fields, dict[str, int]], Fields]] = {
    CLAUSES: _clauses,
    FORMULAS: _formulas,
    _FOLIO: _folio,
    _PROVERQA: _proverqa,
    ("rules", "facts", "query"): _simplelogic,
}


def _sentences(fields: Fields, texts: list[str]) -> Fields:
    """The row's own English, or else `texts`, which are the premises and then the hypothesis."""
    premises = fields.get("premises", texts[:-1])
    listed = premises if isinstance(premises, list) else [premises]
    hypothesis = fields.get("hypothesis", fields.get("conclusion", texts[-1]))
    *premises, hypothesis = (_text(sentence) or "" for sentence in (*listed, hypothesis))
    return {"premises": premises, "hypothesis": hypothesis}


def _list(value: Any, name: str, example: str) -> list[Any]:
    if isinstance(value, str):  # A list that has been through a CSV file.
        with contextlib.suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            value = ast.literal_eval(value.strip())
    if not isinstance(value, list):
        raise ValueError(f"{name} is {reprlib.repr(value)}. Give a list, such as {example}")
    return value


def _clause(value: Any, name: str) -> list[int]:
    literals = _list(value, name, "[-1, 2]")
    numbers = [_whole(literal) or 0 for literal in literals]
    if 0 in numbers:
        raise ValueError(
            f"{name} holds {reprlib.repr(literals[numbers.index(0)])}, which is no literal. Use "
            "32-bit whole numbers other than 0, and leave out the 0 that ends a DIMACS line"
        )
    return numbers


def _whole(value: Any) -> int | None:
    """3, 3.0 and "3" all give 3. Anything that is no 32-bit whole number gives None."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    fits = number.is_integer() and abs(number) < 2**31 and not isinstance(value, bool)
    return int(number) if fits else None


def _verdict(label: Any) -> int | None:
    # 1.0 becomes "1", and "Not entailed." becomes "not_entailed".
    text = str(label if (number := _whole(label)) is None else number)
    word = re.sub(r"(?<=[a-z])[-\s]+", "_", text.strip().lower().removesuffix("."))
    for spellings, verdict in _LABELS.items():
        if spellings.fullmatch(word):
            return verdict
    raise ValueError(
        f"the label is {reprlib.repr(label)}. Use 1 or 0, true or false, or entailed or "
        "not_entailed. Give three classes by name, since datasets number them in different ways"
    )


def _tier(fields: Fields, name: str) -> int | None:
    value = fields.get(name)
    if _whole(value) is None and str(value) not in ("None", "nan"):
        raise ValueError(f"{name} is {reprlib.repr(value)}. Give a whole number, or leave it out")
    return _whole(value)


def _text(value: Any) -> str | None:
    """With plain spaces and composed accents. Arrow refuses half a surrogate, so it becomes "?"."""
    words = [] if value is None else unicodedata.normalize("NFC", str(value)).split()
    return " ".join(words).encode(errors="replace").decode() or None
