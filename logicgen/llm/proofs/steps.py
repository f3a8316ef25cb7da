"""Reading a reply's numbered lines as steps: what each claims or supposes, and what it cites."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...logic.formulas.tree import Formula, negated
from .problem import Problem
from .prover import FALSE, TRUE

_NUMBER = r"\d{1,5}(?:\.\d{1,3}){0,9}[a-z]?"
_LINE = re.compile(
    r"(?m)^(?:answer: )?[-•>|│ ]{0,99}(?:step |line |s)?[(\[]?"
    rf"(?:(\d{{1,5}}(?:\.\d{{1,3}}){{1,9}}) |({_NUMBER})(?:[.):\]]{{1,2}}(?!\d)| [-–—|] ))"
    r"[|│ ]*(.*)"
)
_LAYOUTS = (
    (r"(?m)^(step \d{1,5})[.:]?\n", r"\1: "),
    (r"\n[-• ]{0,4}(?:justification|reason|cites?):(.*)", r" (\1)"),
    (r"\n(?=[(\[](?:by |from )?(?:premise|step))", " "),
    (r"(?m)^(\| ?\d{1,5})\.? ?\|(.*)\|([^|\n]*)\|$", r"\1. \2 (\3)"),
)
_SOURCE = r"(?:premises?|steps?|lines?|[psl](?=\d))"
_CITATION = re.compile(
    rf"\b(?:({_SOURCE}) ?\(?)?({_NUMBER})\b"
    rf"(?:\)? ?(?:[-–—]|to|through) ?{_SOURCE}? ?\(?({_NUMBER})\b)?"
)
_BRACKETED = re.compile(r"(?<=[ .])[(\[]((?:[^()\[\]]|\([^()]*\)){0,300})[)\]][ .]{0,3}$")
_TRAILING = re.compile(
    rf"[,.;:]? \(?(?:by|from|using|via|since|because|between|with) |[,.;:] (?={_SOURCE})| [-–—]+ "
)
_LEADING = re.compile(
    r"((?:by|from|using) .{0,200}?[\d)][^,:\d]{0,40}?)[,:]? (?:we (?:get|have|know|conclude)"
    r"(?: that)?|it follows that)|((?:by|from|using) .{0,200}?[\d)][^,:\d]{0,40}?)[,:] "
    rf"(?!\d|and |{_SOURCE})"
)
_SUPPOSING = re.compile(
    r"(?:case(?: \w{1,3})?[:.,] )?(?:(?:now|next|instead),? )?(?:(?:suppose|assume|supposition"
    r"|assumption)\b[,:]?(?: instead)?"
    r"(?:,? (?:for|towards?)(?: the sake of)?(?: a)? contradiction,?)?(?: that\b)?)?"
)
_LINKING = re.compile(
    r"(?:(?:so|then|thus|hence|therefore|but|also|now|in (?:either|each|this) case|in both cases"
    r"|it follows that|we (?:get|have|know|conclude)(?: that)?|conclusion|∴)(?!\w)[,:]? ?){0,4}"
    r"(?:let \w+ be (?:\w+ ){0,3}such that )?"
)
_ARBITRARY = re.compile(r"(?:let \w+ be|take|fix|consider) (?:any|(?:an )?arbitrary)[\w ]{0,40}")
_NAMING = re.compile(r"let (\w+) be (?:(any|an arbitrary)|an?) (.*)")
_CONTRADICTION = re.compile(r"(?:(?:this|that) is )?(?:a )?contradiction|⊥|false")
_HYPOTHESIS = re.compile(
    r"(?:the )?hypothesis(?: is true| holds| follows| is entailed|( is false| does not hold))?"
)
_MOST_CUTS = 4


class BadStepError(Exception):
    """Its text says what is wrong with a step, as a sentence about it goes on: "cites itself"."""


class Step(NamedTuple):
    claim: Formula
    supposed: bool
    premises: list[int]
    """From 1."""
    cited: list[tuple[str, str]]
    """The first and last number of each range. A single step is a range of its own."""


def numbered_lines(text: str) -> list[tuple[str, str]]:
    """The numbers and texts in the last list, since a draft or the premises may come before it."""
    for pattern, replacement in _LAYOUTS:
        text = re.sub(pattern, replacement, text)
    lines: list[tuple[str, str]] = []
    for found in _LINE.finditer(text):
        number = found[1] or found[2]
        if lines and number == lines[0][0]:
            lines = []
        lines.append((number, found[3].strip()))
    return lines


def read_step(number: str, text: str, numbers: Collection[str], problem: Problem) -> Step:
    """`numbers` are those of all steps. Any other that is cited is a premise's."""
    readings = ((_statement(said.strip(" .,:"), problem), rest) for said, rest in _cuts(text))
    read, reasons = next((reading for reading in readings if reading[0]), (None, ""))
    if read is None:
        raise BadStepError(
            "cannot be read. Write one sentence or formula, and then what it cites in parentheses"
        )
    claim, supposed = read
    premises, cited = _citations(reasons, numbers)
    if supposed or (not premises + cited and re.search("assum|suppos|case", reasons)):
        return Step(claim, True, [], [])
    if not premises + cited:  # A premise may be copied as "given", or under its own number.
        same = [place for place, each in enumerate(problem.premises, 1) if each == claim]
        given = re.search("premise|given", reasons)
        premises = [place for place in same if given or str(place) == number][:1]
    return Step(claim, False, premises, cited)


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    """Ways to part a line into its statement and its reasons, the likeliest first."""
    if leading := _LEADING.match(text):
        yield text[leading.end() :], leading[1] or leading[2]
    if bracketed := _BRACKETED.search(text, max(0, len(text) - 400)):
        yield text[: bracketed.start()], bracketed[1]
    yield text, ""
    for link in reversed(list(_TRAILING.finditer(text))[-_MOST_CUTS:]):
        yield text[: link.start()], text[link.end() :]


def _statement(text: str, problem: Problem) -> tuple[Formula, bool] | None:
    """The formula, and whether it is supposed."""
    if (naming := _NAMING.fullmatch(text)) and (
        claim := problem.reader.read(f"{naming[1]} is a {naming[3]}")
    ):
        return claim, bool(naming[2])
    if _ARBITRARY.fullmatch(text):
        return TRUE, True
    supposing = _SUPPOSING.match(text)
    assert supposing
    supposed = bool(re.search("case|suppos|assum", supposing[0]))
    rest = text[supposing.end() :].strip()
    bare = _LINKING.sub("", rest, count=1)
    if _CONTRADICTION.fullmatch(bare):
        return FALSE, supposed
    if hypothesis := _HYPOTHESIS.fullmatch(bare):
        return negated(problem.hypothesis) if hypothesis[1] else problem.hypothesis, supposed
    if claim := problem.reader.read(bare):
        return claim, supposed
    # A user's phrase may itself open with such a word.
    claim = problem.reader.read(text) if text != bare else None
    return claim and (claim, False)


def _citations(text: str, numbers: Collection[str]) -> tuple[list[int], list[tuple[str, str]]]:
    premises, cited, kind = [], [], ""
    for source, first, last in _CITATION.findall(text):
        # "Premises 1, 2" are two premises, but "premise 1, 2" is a premise and a step.
        kind = source or (kind if kind.endswith("s") else "")
        is_premise = kind.startswith("p") or not (kind or first in numbers)
        if is_premise and (first + last).isdecimal():
            premises += [int(first), int(last or first)]
        else:
            cited.append((first, last or first))
    return list(dict.fromkeys(premises)), list(dict.fromkeys(cited))
