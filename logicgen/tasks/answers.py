"""The answer with which a reply ends. Each task decides whether that text is one of its answers."""

import re
from collections.abc import Iterable

from ..proofs.layout import tidy
from ..settings import MOST_PREMISES
from ..wording.plain_text import plain

# A box or a tag counts only once it is closed: \boxed{\text{yes}}, <answer>yes</answer>.
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}")
_TAG = re.compile(r"(?is)<((?:final.?)?answer)>((?:(?!<\1>).)*?)</\1>")
# In plain text: "answer:", or the looser "the answer is", "answer =", "Answer –" and a heading.
_MARKER = re.compile(r"answer ?(?:(?P<strict>:)|is\b ?:?|=|(?=\n))|(?m:^)(?:final )?answer [–—-] ")
_BETWEEN_MARKERS = re.compile(r"[\s:>-]*(?:(?:the|my|final|correct) )*")
_NEW_CLAIM = re.compile(r"[.!?\n]|\b(?:so|therefore|thus|hence)\b")
# Words just before any marker that take it back: "do not write Answer:", "or \boxed{no}".
_DENIED = re.compile(
    r"(?:(?:\bnot|n't|\bnever)(?: necessarily)?(?: be| write| say| think it is)?"
    r"|\b(?:(?:might|may|could) be|or|otherwise|alternatively|maybe|perhaps|possibly|probably)"
    r"|\nor\n),? ?(?:(?:the|my|final) )*\Z"
)
_DOUBT = r"\b(?:if|whether|unless|suppos\w+|assum\w+|maybe|perhaps|possibly|probably|doubt|guess)\b"
# These words make a supposition of "the answer is", or of "it would be \boxed{no}", if they are in
# its clause or open an earlier one. In "Since we cannot tell whether …," they only give a reason.
_SUPPOSED = re.compile(
    rf"(?:{_DOUBT})[^,;:–—]*\Z|(?:\A|[,;:–—(-]) ?"
    rf"(?:(?:but|and|now|then|even|only|let us|let's|we|i|under \w+) )*(?:{_DOUBT})"
)
# A denial in the clause of "the answer is". Before a box it may be the reason for the answer.
_NEGATED = re.compile(r"(?:\b(?:not|never|cannot|false|wrong)\b|n't)[^,;:–—-]*\Z")
_LOOK_BACK = 300
_GAP = "[_ .'-]"  # Between the words of a symbol, as in "Dr. O'Neil" for dr_o_neil.


def final_answer(text: str, strict: bool = False) -> str:
    """All that follows a reply's last `Answer:`, or what its last answer tag or box holds.

    Unless `strict`, "the answer is" is a marker too, and a reply without any marker is returned
    whole, since it may be just the answer. The result is `plain` text without its full stop. It is
    empty if the answer is supposed, denied or given beside another.

    Whatever the reply goes on to say is part of the result. So a task that accepts only a whole
    answer never pays for "Answer: yes. But wait".
    """
    text = plain(_BOX.sub(r" answer: \1 ", _TAG.sub(r" answer: \2 ", text)))
    markers = list(_MARKER.finditer(text))
    while strict and markers and not markers[-1]["strict"]:
        markers.pop()
    if not markers:
        return "" if strict else _trimmed(text)
    first = markers.pop()
    answer = _trimmed(text[first.end() :])
    # Markers in a row are one marker, as in "The answer is <answer>\boxed{yes}</answer>".
    while markers and _BETWEEN_MARKERS.fullmatch(text, markers[-1].end(), first.start()):
        first = markers.pop()
    if _is_withheld(text[max(0, first.start() - _LOOK_BACK) : first.start()], first["strict"]):
        return ""
    earlier = text[markers[-1].end() : first.start()] if markers else None
    return "" if earlier is not None and _is_rival(earlier, answer) else answer


def formal_answer(text: str, strict: bool = False) -> str:
    """`final_answer`, on one line, with LaTeX's connectives as symbols and names kept whole."""
    return " ".join(tidy(text, lambda kept: final_answer(kept, strict)).split())


def with_symbols(answer: str, symbols: Iterable[str]) -> str:
    """A formal answer in which "datasteward" and "data steward" are the symbol data_steward."""
    letters = re.sub(_GAP, "", answer)
    for name in sorted(
        (s for s in symbols if s.replace("_", "") in letters), key=len, reverse=True
    ):
        loose = f"{_GAP}{{0,2}}".join(map(re.escape, name.split("_")))
        answer = name.join(re.split(rf"\b{loose}\b", answer))
    return answer


def places_in(numbers: str) -> list[int] | None:
    """The places, from 0, that a list such as "5, 1-3" names. None if no list could be so long."""
    places: set[int] = set()
    for first, last in set(re.findall(r"(\d+)(?:[-–](\d+))?", numbers)):
        if not 0 <= int(last or first) - int(first) < MOST_PREMISES - len(places):
            return None
        places.update(range(int(first) - 1, int(last or first)))
    return sorted(places)


def _is_withheld(before: str, colon: str | None) -> bool:
    """Whether the text before a marker denies or only supposes the answer."""
    sentence = _NEW_CLAIM.split(before)[-1]
    if _DENIED.search(before) or (not colon and _NEGATED.search(sentence)):
        return True
    is_in_sentence = not colon or sentence.endswith("would be ")
    return is_in_sentence and bool(_SUPPOSED.search(sentence))


def _is_rival(earlier: str, answer: str) -> bool:
    """Whether an earlier marker gave another answer in the same breath: \\boxed{no}, \\boxed{yes}.

    It did not in "Answer: the hypothesis is \\boxed{true}", nor if a sentence has ended since.
    """
    if re.search(r"[.!?\n]", earlier.lstrip()):
        return False
    return earlier.strip() != answer and not earlier.rstrip().endswith((" is", " be", ":"))


def _trimmed(text: str) -> str:
    """Without a closing full stop, fence, rule or edge of a table. Three dots mean a cut."""
    text = text.lstrip("| ").rstrip("| \n").removesuffix("~~~").removesuffix("---")
    return "" if text.endswith("...") else text.lstrip().rstrip(" .!\n")
