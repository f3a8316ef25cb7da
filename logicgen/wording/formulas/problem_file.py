"""Reading one problem from a text: a formula or a sentence on each line, the hypothesis last."""

import logging
import re
from typing import NamedTuple

from ...errors import UsageError
from ...logic.formulas.misreadings import Watch
from ...logic.formulas.syntax import check_problem, parse_problem, parse_typed
from ...logic.formulas.tptp import LOOKS_LIKE_TPTP, read_tptp
from ...logic.formulas.tree import Formula
from .domain import Domain

# A line such as `Premise 2: p -> q`, `(2) "Bo swims."` or `Hypothesis: q`. A leading "-" is a
# bullet only before words, because before a formula it may be meant as a negation.
_LINE = re.compile(
    r"""\s*["“]?\s*
    (?: (?:premise\s*)? \(? (?P<number>\d{1,9}) (?:[):\t]|\.(?!\d))
      | premises?\s*: | [•*] | -(?=\s+(?!forall|exists|all\s\w\b)\w+\s\w) )? \s*
    (?P<marked> (?:hypothesis|conclusion) \s*: | [∴⊢] )? \s*["“]?
    (?P<text>.*)""",
    re.IGNORECASE | re.VERBOSE,
)
_COMMENT = re.compile(r"(?:^|\s)#.*")
# A line in English, such as "Every baker swims.", unless it also has a connective or a call.
_WORDS = re.compile(r"(?!forall|exists)\w+ \w[\w\s,:()'’-]*[.!?]?")
_CONNECTIVE = re.compile(r"[¬∧∨⊕→↔∀∃~&|^>]|\w\(")
_log = logging.getLogger("logicgen")


class WrittenProblem(NamedTuple):
    """The premises and then the hypothesis: as they were written, and as formulas."""

    texts: list[str]
    formulas: list[Formula]
    domain: Domain | None
    """The given domain, with the names that it did not list."""


class _Line(NamedTuple):
    place: str
    column: int
    text: str


def read_problem(
    content: str, file: str, domain: Domain | None, watch: Watch = iter
) -> WrittenProblem:
    """Read sentences if there is a domain, and otherwise formulas, which may be in TPTP.

    `file` is the name that messages use. One that ends in .p means TPTP.
    """
    is_tptp = file.lower().endswith(".p") or LOOKS_LIKE_TPTP.search(content)
    if is_tptp and domain:
        raise UsageError(f"{file} is in TPTP, which has no sentences. Leave out --domain.")
    try:
        if is_tptp:
            formulas = read_tptp(content, watch)
            texts = list(map(str, watch(formulas)))
        else:
            lines = _lines(content, file)
            texts = [" ".join(line.text.split()) for line in lines]
            if domain:
                formulas, domain = _from_sentences(lines, domain, watch)
            else:
                formulas = _from_formulas(lines, watch)
    except UsageError as error:
        raise UsageError(f"{file}, {error}") from None
    if not texts:
        raise UsageError(f"{file} is empty. Write the premises, and then the hypothesis.")
    return WrittenProblem(texts, formulas, domain)


def _lines(content: str, file: str) -> list[_Line]:
    """The lines, less blanks, comments, headings, numbers and the label that `preview` prints."""
    lines: list[_Line] = []
    hypothesis_at, miscounted = None, []
    for number, whole in enumerate(content.split("\n"), 1):
        found = _LINE.match(_COMMENT.sub("", whole))
        assert found
        text = found["text"].rstrip().rstrip('"”').rstrip()
        if text and hypothesis_at is not None and len(lines) > hypothesis_at:
            if text.startswith("Label:"):
                continue
            raise UsageError(
                f"line {number} comes after the hypothesis, on {lines[-1].place}. A file holds one "
                "problem, whose hypothesis is last. Move or remove the line."
            )
        if found["marked"]:
            hypothesis_at, heading = len(lines), number
        if text:
            lines.append(_Line(f"line {number}", found.start("text"), text))
            if found["number"] and int(found["number"]) != len(lines):
                miscounted.append((file, number, found["number"], len(lines)))
    if hypothesis_at == len(lines):
        raise UsageError(f"line {heading} announces the hypothesis, but none follows. Add it.")
    for details in miscounted[:1]:
        _log.warning("%s, line %d is numbered %s. The result counts it as number %d.", *details)
    return lines


def _from_formulas(lines: list[_Line], watch: Watch) -> list[Formula]:
    # The indent is kept, so that a fault is reported at its column in the file. Word processors
    # turn the hyphen of -> into a dash.
    texts = [" " * line.column + re.sub("[–—](?=>)", "-", line.text) for line in lines]
    return parse_problem(texts, [line.place for line in lines], _formula, watch) if lines else []


def _formula(text: str) -> Formula:
    try:
        return parse_typed(text)
    except UsageError:
        if not _WORDS.fullmatch(text.strip()) or _CONNECTIVE.search(text):
            raise
    raise UsageError(
        "is words, not a formula. For sentences, pass --domain with a name such as people, or a "
        "TOML file. Start a title or a comment with #."
    )


def _from_sentences(
    lines: list[_Line], domain: Domain, watch: Watch
) -> tuple[list[Formula], Domain]:
    from .reading import read_row, read_sentences  # Formulas need none of its grammars.

    texts = [line.text for line in lines]
    formulas, unread, with_names = read_sentences(texts, domain, watch=watch)
    if unread and (row := read_row(texts, domain)):
        formulas, unread, with_names = row, {}, domain
    faults = []
    for index, fault in unread.items():
        if _CONNECTIVE.search(lines[index].text):
            fault = "cannot be read as a sentence. Leave out --domain for a file of formulas."
        faults.append(f"{lines[index].place} {fault}")
    places = [line.place for index, line in enumerate(lines) if index not in unread]
    return check_problem(formulas, places, faults, watch), with_names
