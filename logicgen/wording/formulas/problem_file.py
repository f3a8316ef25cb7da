"""Reading one problem from a text: a formula or a sentence on each line, the hypothesis last."""

import logging
import re
from typing import NamedTuple

from ...errors import UsageError
from ...logic.formulas.syntax import check_problem, parse_formula
from ...logic.formulas.tree import INDIVIDUAL, QUANTIFIERS, Formula, shape_of, subformulas
from .domain import VARIABLE, Domain
from .sentence_parser import SentenceParser
from .wording import BUILT_IN_DOMAINS

# A line such as `Premise 2: p -> q`, `(2) "Bo swims."` or `Hypothesis: q`. A leading "-" is a
# bullet only before words, because before a formula it may be meant as a negation.
_LINE = re.compile(
    r"""\s*["“]?\s*
    (?: (?:premise\s*)? \(? (?P<number>\d{1,9}) (?:[.):]|\t)
      | premises?\s*: | [•*] | -(?=\s+(?!forall|exists)\w+\s\w) )? \s*
    (?P<marked> (?:hypothesis|conclusion) \s*: )? \s*["“]?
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


class _Line(NamedTuple):
    place: str
    column: int
    text: str


def read_problem(content: str, file: str, domain: Domain | None) -> WrittenProblem:
    """Read sentences if there is a domain, and otherwise formulas. `file` is for messages."""
    try:
        lines = _lines(content, file)
        formulas = _from_sentences(lines, domain) if domain else list(map(_formula, lines))
        checked = check_problem(formulas, [line.place for line in lines]) if lines else []
    except UsageError as error:
        raise UsageError(f"{file}, {error}") from None
    if not lines:
        raise UsageError(f"{file} is empty. Write one premise a line, and then the hypothesis.")
    if domain is None:
        _warn_of_free_variables(file, lines, formulas)
    return WrittenProblem([" ".join(line.text.split()) for line in lines], checked)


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


def _formula(line: _Line) -> Formula:
    try:
        # The indent is kept, so that a fault is reported at its column in the file. Word
        # processors turn the hyphen of -> into a dash.
        return parse_formula(" " * line.column + re.sub("[–—](?=>)", "-", line.text), line.place)
    except UsageError:
        if not _WORDS.fullmatch(line.text) or _CONNECTIVE.search(line.text):
            raise
    raise UsageError(
        f"{line.place} is words, not a formula. For sentences, pass --domain with "
        f"{', '.join(BUILT_IN_DOMAINS)} or a TOML file. Start a title or a comment with #."
    )


def _from_sentences(lines: list[_Line], domain: Domain) -> list[Formula]:
    parser, formulas = SentenceParser(domain), []
    is_curly = any("’" in form for word in domain.words for form in word.forms)
    for place, _, text in lines:
        try:
            try:
                reading = parser.parse(text)
            except ValueError:
                reading = parser.parse(re.sub("['’]", "’" if is_curly else "'", text))
        except ValueError as error:
            fix = (
                "Leave out --domain for a file of formulas"
                if _CONNECTIVE.search(text)
                else f"Word it as logicgen preview --strategy rules --domain {domain.name} does"
            )
            raise UsageError(f"{place} cannot be read as a sentence: {error}. {fix}.") from None
        formulas.append(parse_formula(reading, place))
        for name in filter(VARIABLE.fullmatch, _free_names(formulas[-1])):
            raise UsageError(
                f'{place} speaks of {name}, which is no name. Use a name, or "for every '
                f'{domain.kind} {name}".'
            )
    return formulas


def _free_names(formula: Formula) -> list[str]:
    return [name for name, arity in shape_of(formula)[1] if arity == INDIVIDUAL]


def _warn_of_free_variables(file: str, lines: list[_Line], formulas: list[Formula]) -> None:
    parts = (part for formula in formulas for part in subformulas(formula))
    bound = {part.name for part in parts if part.operator in QUANTIFIERS}
    for line, formula in zip(lines, formulas, strict=True):
        for name in filter(bound.__contains__, _free_names(formula)):
            _log.warning(
                "%s, %s has %s outside any quantifier that binds it, so there it names one "
                "individual. For a variable, use parentheses, as in ∀x (p(x) → q(x)).",
                *(file, line.place, name),
            )
