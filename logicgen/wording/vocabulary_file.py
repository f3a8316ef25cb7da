"""Reading the words of the atoms from a user's list or table. What is doubtful is refused."""

import re
import unicodedata
from pathlib import Path

from ..errors import UsageError
from ..files import StrPath
from ..settings import MOST_VOCABULARY
from ..tables import CSV_SUFFIXES, SUFFIXES, Record, column_name, csv_rows, read_table, under_header
from ..text_files import read_text
from .frames import Source
from .vocabulary import Vocabulary, describe

_FLAG = "--vocabulary-columns"
# These words speak of a column, as in "my word list", "column_1" or "When true".
_HEADER_WORD = re.compile(
    r"\b(adjective|attribute|predicate|trait|word|vocabulary|propert(y|ie)|qualit(y|ie)|list|term"
    r"|name|text|label|value|item|feature|phrase|sentence|statement|atom|title|col|column|unnamed"
    r"|true|false|positive?|negative?|pos|neg|negation|opposite)s?\d*\b|^\d+$"
)
_NEVER_A_PHRASE = {
    # ``` or |---|
    "is only punctuation": r"^[!-/:-@\[-`{-~•–—…\s]+$",
    # - tall, ## Mine or 1. tall
    "starts with a bullet or a list's number": r"^([^\w\s¬~]+|\(?\d+[.)]) |^[•'\"‘“„«]",
    # words: or Total
    "is a heading or a total": r"[:\[{]$|^(?i:(grand )?total)$",
    # tall # or big
    "holds a comment": r"^(#\D|//)| (#|//) ",
    # It rains.
    "ends with a full stop": r"[a-z]{3}\.$|。$",
}
# One property may hold a mark or a number, as "6 feet tall" does. If most do, as in "tall: 120",
# "-tall" or "a) tall", they belong to the file's format.
_MARK_OR_NUMBER = re.compile(r"[!-&(-,./:-@\[-^`{-~·–—]|(^| )-|\b\d+\b")


def read_vocabulary(path: StrPath, size: int | None, choice: str | None) -> Vocabulary:
    """The first `size` atoms of a file, or all of them. `choice` is `--vocabulary-columns`."""
    records = _records(path, choice)
    if not records:
        raise UsageError(f"{path} has no atoms. Write one property a line, such as: tall")
    most = min(len(records), MOST_VOCABULARY)
    if (size or len(records)) > most:
        raise UsageError(
            f"{size or len(records):,} atoms are asked for, but {path} has {len(records):,} and "
            f"the limit is {MOST_VOCABULARY:,}. Pass --vocab-size {most} or less."
        )
    records, names = records[:size], records[0].fields
    columns = {name: [_tidy(each.fields.get(name)) for each in records] for name in names}
    source: Source = "phrases" if "positive" in names else "properties"
    for name in _phrase_columns(columns, path, choice):
        for record, cell in zip(records, columns[name], strict=True):
            _check_cell(cell, name, record.place, is_verbatim=choice == "property")
    vocabulary = Vocabulary(source, {**columns}, str(path), [each.number for each in records])
    if source == "properties":
        people = columns.get("person", ["Alice"] * len(records))
        vocabulary.columns.update(describe(people, columns["property"]))
    _refuse_duplicates(vocabulary)
    return vocabulary


def _records(path: StrPath, choice: str | None) -> list[Record]:
    """The rows, with their columns named by what they hold."""
    items = [item.partition("=") for item in choice.split(",")] if choice else []
    meanings, headers = ([column_name(item[part]) for item in items] for part in (0, 2))
    if any(headers) and not all(headers):
        raise UsageError(f"{_FLAG} must give a header for every column that it names, or for none.")
    renamed = dict(zip(headers, meanings, strict=True)) if any(headers) else {}
    wanted = [set(renamed)] if renamed else [{"property"}, {"positive", "negative"}]
    if Path(path).suffix.lower() in set(SUFFIXES) - set(CSV_SUFFIXES):
        records = list(read_table(path, ()))
    else:
        rows = _rows(path)
        names = {line: set(map(column_name, cells)) for line, cells in rows.items()}
        top = next((line for line in rows if any(each <= names[line] for each in wanted)), None)
        if top is None and not renamed:
            return _without_header(rows, meanings, path)
        # A title is narrower than the header. Any other row above it may be an atom.
        if top is None or any(sum(map(bool, rows[n])) >= len(rows[top]) for n in rows if n < top):
            raise UsageError(
                f"{path} does not start with a header that names {', '.join(sorted(wanted[0]))}. "
                f"Make that its first line, or check the names in {_FLAG}."
            )
        below = {line: cells for line, cells in rows.items() if line >= top}
        records = list(under_header(below, names[top] - {""}, path))
    for fields in (record.fields for record in records if renamed):
        chosen = {meaning: fields.get(header) for header, meaning in renamed.items()}
        for name in ("person", "property", "positive", "negative", *renamed):
            fields.pop(name, None)
        fields.update(chosen)
    return records


def _rows(path: StrPath) -> dict[int, list[str]]:
    """The cells by line. In a plain list, a comma inside one property does not split it."""
    text = re.sub(r"(?m)^#( .*)?$", "", read_text(path))
    lines = {n: line.strip(" \t,;") for n, line in enumerate(text.split("\n"), 1)}
    lines = {n: line for n, line in lines.items() if line}
    if (
        Path(path).suffix.lower() in (".csv", ".tsv")
        or any("\t" in line for line in lines.values())
        or any(all(mark in line for line in lines.values()) for mark in ",;")
    ):
        return csv_rows(text, path)
    return {n: [line] for n, line in lines.items()}


def _without_header(rows: dict[int, list[str]], names: list[str], path: StrPath) -> list[Record]:
    """Unless `names` says otherwise, one column holds properties and two hold opposite phrases."""
    used = sorted({place for cells in rows.values() for place, cell in enumerate(cells) if cell})
    table = {n: [cells[i] if i < len(cells) else "" for i in used] for n, cells in rows.items()}
    if names and len(names) != len(used):
        raise UsageError(
            f"{_FLAG} must name each column of {path}, which has {len(used)}, not {len(names)}. "
            "Any name will do for an unused one, as in property,count."
        )
    if table and names != ["property"] and (doubt := _doubt(list(table.values()), bool(names))):
        raise UsageError(
            f"{path}, line {min(table)}: {','.join(table[min(table)])[:80]!r} {doubt}. Write one "
            "plain property a line, or start with the header property, person,property or "
            f"positive,negative. Or say what the columns hold, as in {_FLAG} property=HEADER or, "
            "with no header, person,property. With property alone, each line is taken as it stands."
        )
    names = names or (["positive", "negative"] if used[1:] else ["property"])
    return [
        Record(f"{path}, line {line}", line, dict(zip(names, cells, strict=True)))
        for line, cells in table.items()
    ]


def _doubt(rows: list[list[str]], is_named: bool) -> str | None:
    """Why rows with no known header might not be atoms, if they might not."""
    first, *others = rows
    for look in (_has_header_word, _is_capitalized):
        if look(first) and 2 * sum(map(look, others)) < len(others):
            return "may be a header or a title"
    if is_named:
        return None
    if len(first) == 1:
        marked = sum(bool(_MARK_OR_NUMBER.search(cell)) for [cell] in rows)
        return "opens a list with bullets, numbers or notes" if 2 * marked > len(rows) else None
    opposed = [len(row) == 2 and _are_opposites(*row) for row in rows]
    if (opposed[0] or all(" " in cell for cell in first)) and 2 * sum(opposed) >= len(rows):
        return None
    return "is no known header, and the columns do not look like phrases and their negations"


def _has_header_word(row: list[str]) -> bool:
    short = (cell for cell in row if len(row) == 1 or cell.count(" ") < 2)
    return any(_HEADER_WORD.search(cell.lower().replace("_", " ")) for cell in short)


def _is_capitalized(row: list[str]) -> bool:
    return row[-1][:1].isupper() and (len(row) == 1 or " " not in row[-1])


def _are_opposites(positive: str, negative: str) -> bool:
    """Opposites share a word, like "it rains" and "it is dry", or a stem, like "(un)fair"."""
    # Chinese, Japanese and Thai have no spaces, so there each letter counts as a word.
    word = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
    yes, no = (word.findall(phrase.casefold()) for phrase in (positive, negative))
    if len(yes) == 1:
        # A longer second cell is a definition or an example.
        return len(no) <= 2 and any(each.endswith(yes[0]) for each in no)
    return bool(set(yes) & set(no) - {"a", "an"})


def _phrase_columns(columns: dict[str, list[str]], path: StrPath, choice: str | None) -> list[str]:
    """The columns that make the phrases."""
    names = set(columns)
    if {"positive", "negative"} <= names:
        return ["positive", "negative"]
    if "property" not in names or "positive" in names:
        raise UsageError(
            f"{path} needs a column property, or both positive and negative. Name them so in its "
            f"header or with {_FLAG}, as in property=HEADER."
        )
    people = [
        name for name in columns if name != "property" and all(map(str.istitle, columns[name]))
    ]
    if people and "person" not in names and not choice:
        raise UsageError(
            f"{path}: the column {people[0]!r} would be ignored, and every atom be "
            f"about Alice. Name it person, or pass {_FLAG} property=property to ignore it."
        )
    return sorted(names & {"person", "property"})


def _tidy(cell: object) -> str:
    """Phrases that look the same must be the same, or duplicates would slip through."""
    visible = re.sub("[\u200b\u2060\ufeff\u00ad]", "", "" if cell is None else str(cell))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _check_cell(cell: str, column: str, place: str, is_verbatim: bool) -> None:
    if not cell:
        raise UsageError(f"{place}: the {column} cell is empty. Fill it, or remove the line.")
    if column == "property" and re.match(r"(\S+ )?is ", cell):
        raise UsageError(
            f"{place}: {cell!r} is a whole phrase. Give only the property, such as tall, or use a "
            "CSV file with the columns positive,negative."
        )
    for cause, pattern in _NEVER_A_PHRASE.items():
        if not is_verbatim and re.search(pattern, cell):
            raise UsageError(
                f"{place}: {cell[:80]!r} {cause}. Write each phrase as it reads in the middle of a "
                f"sentence. To take each line as a property as it stands, pass {_FLAG} property."
            )


def _refuse_duplicates(vocabulary: Vocabulary) -> None:
    seen: dict[str, int] = {}
    pairs = zip(vocabulary.columns["positive"], vocabulary.columns["negative"], strict=True)
    for atom, phrases in enumerate(pairs, 1):
        for phrase in phrases:
            if (key := phrase.casefold()) in seen:
                raise UsageError(
                    f"{vocabulary.place([seen[key], atom])}: the phrase {phrase!r} occurs twice. "
                    "Remove or reword one of them."
                )
            seen[key] = atom
