"""Reading one numbered line as a step: what it claims or supposes, and what it cites."""

import itertools
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..logic.formulas.tree import AND, ATOM, EQUALS, FALSE, Formula, joined, negated, subformulas
from .layout import NUMBER
from .statements import Reader

_SOURCE = r"(?:premises?|steps?|lines?|[psl](?=\d))"
# One item among the reasons: "premise 3", "p3", "4" or "steps 1-3".
_CITATION = re.compile(
    rf"\b(?:({_SOURCE}) ?\(?)?({NUMBER})\b"
    rf"(?:\)? ?(?:[-–—]|to|through) ?{_SOURCE}? ?\(?({NUMBER})\b)?"
)
# Reasons anywhere in the line: "(premise 3) (step 2)".
_CITING = re.compile(
    r"(?:[(\[][^()\[\]]{0,80}?\b(?:premise|step|line)s? ?\d[^()\[\]]{0,200}[)\]] ?)+"
)
# Any brackets at the end of the line: "[P3, 1]" or "(given)".
_BRACKETED = re.compile(r"(?<=[ .])[(\[]((?:[^()\[\]]|\([^()]*\)){0,300})[)\]][ .]{0,3}$")
# What joins a claim to reasons without brackets: "A, by premise 3" or "A — step 2".
_TRAILING = re.compile(
    rf"[,.;:]? \(?(?:by|from|using|via|since|because|between|with) |[,.;:] (?={_SOURCE})| [-–—]+ "
    r"|(?<=contradicts) "
)
# Reasons before the claim: "By premise 3, A" or "Premise 2 and (1) give that A".
_LEADING = re.compile(
    r"(?:\w{2,9},? )?((?:by|from|using|combining|closing|discharging|premises?|steps?) "
    r".{0,200}?[\d)][^,:\d]{0,40}?)"
    rf"(?:[,:]? (?=we |it follows)| (?:gives?|yields?|says?|states?)(?: that)?:? "
    rf"|[,:] (?!\d|and |{_SOURCE}))"
)
# The start of a remark: "A, which is the hypothesis" or "A for a new name". "A: false" has none.
_REMARK = re.compile(
    r"[,.;:]? \(?(?:i\.e\b|that is,|which |contradicting |a contradiction|qed|∎|where \w+ is "
    r"|for (?:an? |some |the sake of )?(?:arbitrary|new|fresh|witness|contradiction|\w\d*$))"
    r"|[:.] (?!false|not? )| \((?!false|not? )(?:[^()]|\([^()]{0,99}\)){0,300}\)$"
)
# "Suppose that", "Case 2: assume" or "Now suppose, for a contradiction,".
_SUPPOSING = re.compile(
    r"(?:case(?: \w{1,3})?[:.,] )?(?:(?:now|next|first|instead),? )?"
    r"(?:(?:suppose|assume|supposition|assumption)\b[,:]?(?: instead)?"
    r"(?:,? (?:for|towards?)(?: the sake of)?(?: a)? contradiction,?)?(?: that\b)?)?"
)
_LINKS = (
    r"(?:(?:so|then|thus|hence|therefore|but|also|now|next|again|finally|likewise|similarly|∴"
    r"|in (?:either|each|this) case|in both cases|in particular|conclusion"
    r"|(?:it follows|this (?:means|gives)|we (?:can )?(?:get|have|know|conclude))(?: that)?)"
    r"(?!\w)[,:]? ?){0,4}"
)
# Words that only lead up to the claim: "So we get that" or "Since c is tall,".
_LINKING = re.compile(
    rf"{_LINKS}(?:(?:since|because|by) .{{0,200}}?, (?!and |or |but )|.{{0,200}}?, (?=so ))?"
    rf"{_LINKS}"
)
_CONTRADICTION = re.compile(r"(?:(?:this|that) (?:is )?)?(?:a )?contradict(?:ion|s)|⊥|false")
_HYPOTHESIS = re.compile(
    r"(?:the )?hypothesis(?: is true| holds| follows| is entailed|( is false| does not hold))?"
)

# The parts of a sentence that brings in a new name, once the word "arbitrary" is taken out.
_ARBITRARY = re.compile(r" ?\b(?:arbitrar(?:y|ily)(?: chosen| but fixed)?|generic)\b")
_VERB = r"(?:(?:let|take|fix|consider|pick|choose|given|for|introduce|there is|there exists) )?"
_NAME = r"(?!a (?!be\b|is |such |who |that |with |and ))(?P<name>[a-z]\d{0,2})\b(?!\()"
_JOINT = r"(?:such that|with|where|for wh(?:om|ich)|who|that|(?:and )?(?:suppose|assume)|and)\b"
_MORE = rf"(?:[,;.:]? (?:{_JOINT}(?: that\b)? )?(?P<more>.*))?"
_INTRODUCTIONS = (
    # "Let c be a swimmer who is tall", or "Let c be arbitrary, and suppose c is a swimmer".
    re.compile(
        rf"{_VERB}{_NAME}(?: and \w+)? (?:be|to be|denote|is)(?P<noun>(?: [\w'-]+){{0,20}}?)"
        rf"(?:$|(?=[,;.:] | {_JOINT})){_MORE}"
    ),
    # "Take any swimmer c", "An individual c is a swimmer" or "There is a swimmer; call it c".
    re.compile(
        rf"{_VERB}(?P<noun>(?:(?:an?|any|some)\b.{{0,200}}?)?)(?:[,;.]? |(?<= ))"
        rf"(?:(?:and )?call (?:it|them|him|her) |called |named |say )?{_NAME}(?: and \w+$)?{_MORE}"
    ),
)
_ANYONE = "individual|element|object|entity|thing|name|constant|someone|anyone|something|{kind}"
_MOST_CUTS, _MOST_TRIES = 4, 12


class BadStepError(Exception):
    """Its text completes a sentence that starts with "Step 3", as in "cites itself"."""


class Step(NamedTuple):
    claim: Formula
    supposed: bool
    premises: list[int]
    """The numbers of the cited premises, from 1."""
    cited: list[tuple[str, str]]
    """The first and last number of each cited range. A single step is a range of its own."""


def read_step(number: str, text: str, numbers: Collection[str], reader: Reader) -> Step:
    """`numbers` are those of all the steps. Any other bare number that is cited is a premise's."""
    problem, fault = reader.problem, ""
    for said, reasons in itertools.islice(_cuts(text), _MOST_TRIES):
        premises, cited = _citations(reasons, numbers)
        if not (read := _statement(said, reader, cites=bool(premises or cited))):
            continue
        claim, supposed = read
        atoms = (part for part in subformulas(claim) if part.operator == ATOM)
        known = problem.symbols if problem.words.pack else [(EQUALS, 2), *problem.symbols]
        if strange := [a for a in atoms if (a.name, len(a.terms)) not in known]:
            fault = fault or f"has the atom {str(strange[0])[:80]}, which the problem does not"
            continue
        if supposed or (not premises + cited and re.search("assum|suppos|case", reasons)):
            return Step(claim, True, [], [])
        if not premises + cited:  # A premise may be copied as "given", or under its own number.
            same = [place for place, each in enumerate(problem.premises, 1) if each == claim]
            own = [place for place in range(1, len(problem.premises) + 1) if str(place) == number]
            is_given = re.search("premise|given", reasons)
            premises = (same or own)[:1] if is_given else [each for each in own if each in same]
        return Step(claim, False, premises, cited)
    advice = "Write one sentence or formula, and then what it cites in parentheses"
    raise BadStepError(fault or f"cannot be read. {advice}")


def _cuts(text: str) -> Iterator[tuple[str, str]]:
    """The ways to part a line into its statement and its reasons, the likeliest first."""
    cuts = list(_before_reasons(text))
    if leading := _LEADING.match(text):
        rest = _before_reasons(text[leading.end() :])
        cuts[:0] = [(said, f"{leading[1]}; {reasons}") for said, reasons in rest]
    cuts = list(dict.fromkeys((said.strip(" .,:!"), reasons) for said, reasons in cuts))
    yield from cuts
    for said, reasons in cuts:
        for remark in itertools.islice(_REMARK.finditer(said), _MOST_CUTS):
            yield said[: remark.start()], reasons


def _before_reasons(text: str) -> Iterator[tuple[str, str]]:
    if citing := _CITING.search(text):
        yield text[: citing.start()], citing[0]
    if bracketed := _BRACKETED.search(text, max(0, len(text) - 400)):
        yield text[: bracketed.start()], bracketed[1]
    yield text, ""
    for link in reversed(list(_TRAILING.finditer(text))[-_MOST_CUTS:]):
        yield text[: link.start()], text[link.end() :]


def _statement(text: str, reader: Reader, *, cites: bool) -> tuple[Formula, bool] | None:
    """The formula that the text states, and whether it is supposed."""
    supposing = _SUPPOSING.match(text)
    assert supposing
    supposed = bool(re.search("case|suppos|assum", supposing[0]))
    bare = _LINKING.sub("", text[supposing.end() :].strip(), count=1)
    if _CONTRADICTION.fullmatch(bare):
        return FALSE, supposed
    if found := _HYPOTHESIS.fullmatch(bare):
        hypothesis = reader.problem.hypothesis
        return negated(hypothesis) if found[1] else hypothesis, supposed
    if claim := reader.read(bare):
        return claim, supposed
    if claim := _introduced(_ARBITRARY.sub("", bare), reader):
        # "Let c be a swimmer" supposes so. If it cites that there is one, it names a witness.
        return claim, supposed or not cites or bool(re.match(r"let .{1,20} arbitrary", bare))
    claim = reader.read(text) if text != bare else None  # A user's phrase may open with "so".
    return claim and (claim, False)


def _introduced(text: str, reader: Reader) -> Formula | None:
    """All that a sentence says of the individual that it brings in. That may be nothing."""
    anyone = _ANYONE.format(kind=re.escape(reader.problem.words.kind.lower()))
    anyone = rf"(?:(?:an?|any|some)\b ?)?(?:new ?|fresh ?)?(?:(?:{anyone})s?)?"
    if re.fullmatch(rf"(?:take|fix|consider|pick|choose) {anyone}", text):
        return joined(AND)
    for found in filter(None, (pattern.fullmatch(text) for pattern in _INTRODUCTIONS)):
        name, noun, more = found["name"], found["noun"].strip(), found["more"]
        facts = []
        if not re.fullmatch(anyone, noun):
            facts.append(reader.read(f"{name} is {re.sub('^(?:any|some) ', 'a ', noun)}"))
        if more:
            ways = (f"{name} {more}", f"{name} is {more}", more)
            facts.append(next(filter(None, map(reader.read, ways)), None))
        if all(facts):
            return joined(AND, *filter(None, facts))
    return None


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
