"""Reading a reply's numbered lines as steps: what each claims or supposes, and what it cites."""

import itertools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..logic.formulas.tree import Formula, negated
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
_CITING = re.compile(
    r"(?:[(\[][^()\[\]]{0,80}?\b(?:premise|step|line)s? ?\d[^()\[\]]{0,200}[)\]] ?)+"
)
_TRAILING = re.compile(
    rf"[,.;:]? \(?(?:by|from|using|via|since|because|between|with) |[,.;:] (?={_SOURCE})| [-–—]+ "
    r"|(?<=contradicts) "
)
_REMARK = re.compile(
    r"[,.;:]? \(?(?:i\.e\b|that is,|which |contradicting |a contradiction|qed|∎|where \w+ is "
    r"|for (?:an? |some |the sake of )?(?:arbitrary|new|fresh|witness|contradiction|\w\d*$))"
    r"|[:.] (?!false|not? )| \((?!false|not? )(?:[^()]|\([^()]{0,99}\)){0,300}\)$"
)
_LEADING = re.compile(
    r"(?:\w{2,9},? )?((?:by|from|using|combining|closing|discharging|premises?|steps?) "
    r".{0,200}?[\d)][^,:\d]{0,40}?)"
    rf"(?:[,:]? (?=we |it follows)| (?:gives?|yields?|says?|states?)(?: that)?:? "
    rf"|[,:] (?!\d|and |{_SOURCE}))"
)
_SUPPOSING = re.compile(
    r"(?:case(?: \w{1,3})?[:.,] |let \w+ be arbitrary[,.;]? (?:and )?)?"
    r"(?:(?:now|next|instead),? )?(?:(?:suppose|assume|supposition|assumption)\b[,:]?(?: instead)?"
    r"(?:,? (?:for|towards?)(?: the sake of)?(?: a)? contradiction,?)?(?: that\b)?)?"
)
_LINKS = (
    r"(?:(?:so|then|thus|hence|therefore|but|also|now|next|again|finally|likewise|similarly|∴"
    r"|in (?:either|each|this) case|in both cases|in particular|conclusion"
    r"|(?:it follows|this (?:means|gives)|we (?:can )?(?:get|have|know|conclude))(?: that)?)"
    r"(?!\w)[,:]? ?){0,4}"
)
_LINKING = re.compile(
    rf"{_LINKS}(?:(?:since|because|by) .{{0,200}}?, (?!and |or |but )|.{{0,200}}?, (?=so ))?"
    rf"{_LINKS}(?:let \w+ be (?:\w+ ){{0,3}}such that )?"
)
_ARBITRARY = re.compile(r"(?:let \w+ be|take|fix|consider) (?:any|(?:an )?arbitrary)[\w ]{0,40}")
_NAMING = re.compile(r"let (\w+) be (?:(any|an arbitrary)|an?) (.*)")
_CALLING = re.compile(r"there (?:is|exists) (an? .{0,300})[,;.] call (?:it|them|him|her) (\w+)")
_CONTRADICTION = re.compile(r"(?:(?:this|that) (?:is )?)?(?:a )?contradict(?:ion|s)|⊥|false")
_HYPOTHESIS = re.compile(
    r"(?:the )?hypothesis(?: is true| holds| follows| is entailed|( is false| does not hold))?"
)
_MOST_CUTS, _MOST_TRIES = 4, 12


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
        if found[3].startswith("answer:"):
            continue
        if lines and number == lines[0][0]:
            lines = []
        lines.append((number, found[3].strip()))
    return lines


def read_step(number: str, text: str, numbers: Collection[str], problem: Problem) -> Step:
    """`numbers` are those of all steps. Any other that is cited is a premise's."""
    claim, supposed, reasons = _reading(text, problem)
    premises, cited = _citations(reasons, numbers)
    if supposed or (not premises + cited and re.search("assum|suppos|case", reasons)):
        return Step(claim, True, [], [])
    if not premises + cited:  # A premise may be copied as "given", or under its own number.
        same = [place for place, each in enumerate(problem.premises, 1) if each == claim]
        own = [int(number)] if number.isdecimal() and int(number) <= len(problem.premises) else []
        given = re.search("premise|given", reasons)
        premises = (same or own)[:1] if given else [place for place in own if place in same]
    return Step(claim, False, premises, cited)


def _reading(text: str, problem: Problem) -> tuple[Formula, bool, str]:
    """The claim, whether it is supposed, and its reasons. A remark after a claim is passed over."""
    cuts = list(dict.fromkeys((said.strip(" .,:!"), reasons) for said, reasons in _cuts(text)))
    bare = (
        (said[: remark.start()], reasons)
        for said, reasons in cuts
        for remark in itertools.islice(_REMARK.finditer(said), _MOST_CUTS)
    )
    fault = ""
    for said, reasons in itertools.islice(itertools.chain(cuts, bare), _MOST_TRIES):
        if read := _statement(said, problem):
            if not (atom := problem.strange_atom(read[0])):
                return *read, reasons
            fault = fault or f"has the atom {str(atom)[:80]}, which the problem does not"
    raise BadStepError(
        fault
        or "cannot be read. Write one sentence or formula, and then what it cites in parentheses"
    )


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    """Ways to part a line into its statement and its reasons, the likeliest first."""
    if leading := _LEADING.match(text):
        for said, reasons in _cuts_before_reasons(text[leading.end() :]):
            yield said, f"{leading[1]}; {reasons}"
    yield from _cuts_before_reasons(text)


def _cuts_before_reasons(text: str) -> Iterator[tuple[str, str]]:
    if citing := _CITING.search(text):
        yield text[: citing.start()], citing[0]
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
    if calling := _CALLING.fullmatch(text):
        text = f"{calling[2]} is {calling[1]}"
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
