"""Reading which of a few answers a reply gives. In doubt, it gives none."""

import re
from collections.abc import Iterator, Mapping

from .plain_text import REACH, Marker, markers

_SUBJECT = r"(?:(?:the |this )?(?:hypothesis|conclusion)|it)"
_IS = rf"(?:{_SUBJECT}(?: is|'s) )?"
_PREMISES = r"(?:the premises|they)"
_SURELY = r"(?:(?:logically|necessarily|indeed|clearly|definitely|therefore|thus) )?"
_NOT = r"(?: not|n't)"
_PADDING = r"(?>[^\w~¬!?]{0,20}(?:(?:clearly|definitely|certainly|indeed|simply) )?)"
_CONCLUDING = re.compile(
    r"[^\w~¬!?]{0,20}(?:(?:therefore|thus|hence|so|in conclusion|conclusion|finally|overall|well"
    r"|i would say|i'd say|i think|answer|prediction|label|result|response|output"
    r"|(?:a|assistant)(?=:)"
    r"|(?P<correcting>actually|wait|no,? wait|on reflection|sorry|correction))\b[,: ]{0,3}){0,3}"
)
# "No" is an answer in "No, …" and "No it does not", but not in "No premise says so".
_ENDS = re.compile(
    r"(?![-']\w)(?: ?(?:$|[^\w ?])| (?:because|since|as|given|it|the|they|this|by|from)\b"
    r"| is (?:the|my) (?:final |correct |right )?answer\b)"
)
_HEDGED = re.compile(
    r"\W{0,6}(?:but |and |only ){0,2}(?:or|if|unless|otherwise|maybe|perhaps|possibly|probably)\b"
)
_HEDGE = re.compile(r"\W{0,6}(?:maybe|perhaps|probably|both|either|neither|unclear|unknown)\b")
_CONDITION = re.compile(r" (?:only )?(?:if|had|were|without)\b")
_RETRACTED = re.compile(r"\W{0,3}(?:(?:but |and )?(?:that|this|which) )?is (?:wrong|incorrect)\b")
_REASON = re.compile(r"\b(?:because|since|as|given)\b")
# After these, an answer's word is not claimed: "not yes", "by contradiction", "its negation is …".
_NO_CLAIM = re.compile(
    r"(?:n't|\b(?:not|neither|nor|no|than|by|via|(?<!be )a|(?:negation|opposite|\w+thing) is)) $"
)
_FILLER = re.compile(r"[,!] (?:let(?:'s| us| me)|i(?:'ll| will| can)|sure|of course)\b(?! explain)")
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]?")
_OWN_MARKER = re.compile(r"[^\s\d:]{1,30}(?: [^\s\d:]{1,30})? ?:")
_JOINED = re.compile(r"[ ,/|&;]{0,4}(?:and )?(?:the )?(?:final )?\Z")


class Choice:
    """A set of answers, each with a pattern for its spellings."""

    def __init__(self, spellings: Mapping[str, str], plain_values: Mapping[str, str]) -> None:
        """`plain_values`, such as "true", are common in reasoning, so they must stand alone."""
        self.answers = tuple(spellings)
        # Not \b: a word may end in a vowel sign, which is no letter to `re`.
        self._spelling = _alternatives("", spellings, r"(?!\w)")
        self._padded = _alternatives(_PADDING, spellings, r"(?!\w)")
        alone = r"(?=[ .!)\]]{0,4}(?:$|\n)| ?,\D|(?<=e) ?(?:[.!(]|because\b|since\b))"
        self._value = _alternatives(_PADDING, plain_values, alone)

    def read(self, reply: str) -> str | None:
        """The last answer that a plain reply states, unless it hedges or states another too."""
        found, denied = markers(reply), set()
        for marker in found:
            text = reply[marker.end : marker.end + REACH]
            would = reply.endswith("would be", 0, marker.end) and self._spelled(text)
            if would and _CONDITION.match(text, would.end()):
                continue  # As in "the answer would be no if premise 2 were dropped".
            answer, length = self._opening(text)
            if not marker.loose or length or _HEDGE.match(text):
                earlier = next(found, None)
                if marker.doubted or self._follows_another(reply, earlier, marker, answer):
                    return None
                if length or _HEDGE.match(text):
                    answer = answer and self._confirmed(answer, reply[marker.end + length :])
                else:  # As in "Step-by-step answer:", the marker heads the reasoning.
                    answer = self._unmarked(reply[marker.end :])
                break
            if text.startswith(" not "):
                denied.add(self._opening(text.removeprefix(" not"))[0])
        else:
            answer = self._unmarked(reply)
        return None if answer in denied else answer

    def _spelled(self, text: str) -> re.Match[str] | None:
        return self._padded.match(text) or self._value.match(text)

    def _opening(self, text: str) -> tuple[str | None, int]:
        """The answer that the text opens with, and where its words end, even if it is hedged."""
        if (match := self._spelled(text)) is None:
            return None, 0
        answer, rest = match.lastgroup, text[match.end() :]
        hedged = _HEDGED.match(rest.partition(".")[0]) and not re.match(r" ?\n(?!or\b)", rest)
        if hedged or _RETRACTED.match(rest) or rest.startswith(("?", " ?")):
            return None, match.end()
        if not _ENDS.match(rest.partition("\n")[0]):
            return None, match.end() if self._spelled(rest.removeprefix(" and")) else 0
        sentence = _REASON.split(re.split(r"[.!\n]", rest, maxsplit=1)[0])[0]
        rivals = set(self._mentions(sentence)) - {answer}
        if value := self._value.match(sentence):
            rivals |= {value.lastgroup} - {answer}
        return None if rivals else answer, match.end()

    def _mentions(self, text: str) -> Iterator[str | None]:
        for match in self._spelling.finditer(text):
            rest = text[match.end() :]
            stands = _ENDS.match(rest) or _HEDGED.match(rest) or match[0] != "no" or "?" in rest[:2]
            if stands and not _NO_CLAIM.search(text[: match.start()]):
                yield match.lastgroup

    def _follows_another(
        self, reply: str, earlier: Marker | None, marker: Marker, answer: str | None
    ) -> bool:
        """As in "\\boxed{yes}, \\boxed{no}": two answers in one breath."""
        between = reply[earlier.end : marker.start] if earlier else ""
        match = len(between) <= REACH and self._spelled(between)
        return bool(match and match.lastgroup != answer and _JOINED.match(between, match.end()))

    def _confirmed(self, answer: str, rest: str) -> str | None:
        """The answer, unless the reply goes on to end with another."""
        sentences = _SENTENCE.findall(rest[-REACH:])
        last = next((text for text in reversed(sentences) if re.search(r"\w", text)), "")
        final, lead = self._whole(last)
        if final in (None, answer) or not re.search(r"[.!\n]", rest[: rest.rfind(last)]):
            return answer
        return final if lead["correcting"] or re.search(r"\bwait\b", rest[-REACH:]) else None

    def _whole(self, sentence: str) -> tuple[str | None, re.Match[str]]:
        """The answer that makes up a whole sentence, and the words that lead up to it."""
        lead = _CONCLUDING.match(sentence)
        assert lead
        match = self._spelling.match(sentence, lead.end())
        whole = match and not re.search(r"[\w?]", sentence[match.end() :])
        return match.lastgroup if match and whole else None, lead

    def _unmarked(self, reply: str) -> str | None:
        """An answer may open the reply, end it, or make up a line. A conclusion overrules."""
        value = self._value.match(reply)
        if value and not re.search(r"\w", reply[value.end() :]):
            return value.lastgroup
        sentences = [match for match in _SENTENCE.finditer(reply) if re.search(r"\w", match[0])]
        stated: set[str | None] = set()
        lines = set(reply.split("\n"))
        for number, match in enumerate(sentences):
            sentence, at_edge = match[0][:REACH], number in (0, len(sentences) - 1)
            answer, lead = self._whole(sentence)
            start, concludes = match.start() + lead.end(), bool(re.search(r"\w", lead[0]))
            if at_edge and self._spelling.match(sentence, lead.end()):
                answer, length = self._opening(reply[start : start + REACH])
                if not length or (not number and _FILLER.match(reply, start + length)):
                    continue
            elif not (answer and (match[0] in lines or "hypothesis" in sentence)):
                continue
            if re.search(r"\b(?:or|otherwise)\W+$", reply[max(0, match.start() - 12) : start]):
                answer = None
            stated = {answer} if concludes else stated | {answer}
        return stated.pop() if len(stated) == 1 else None


class OwnWords(Choice):
    """A user's answers, read in just those words. So "no" may well stand for entailment."""

    def __init__(self, words: Mapping[str, str]) -> None:
        # The longest comes first, since "gilt" opens "gilt nicht".
        ranked = sorted(words.items(), key=lambda item: -len(item[1]))
        super().__init__(
            {answer: re.escape(word) for answer, word in ranked if not word.isdecimal()},
            {answer: rf"{word}(?:\.0)?" for answer, word in ranked if word.isdecimal()},
        )
        self.answers = tuple(words)

    def _unmarked(self, reply: str) -> str | None:
        """A prompt in another language has its own marker, as in a last line "Antwort: ja"."""
        marker = _OWN_MARKER.match(last := reply.rpartition("\n")[2])
        if marker and not self._spelled(last) and not _HEDGE.match(last):
            answer, length = self._opening(held := last[marker.end() :][:REACH])
            if length:
                return None if re.search(r"\w", held[length:]) else answer
        return super()._unmarked(reply)


def _alternatives(lead: str, spellings: Mapping[str, str], end: str) -> re.Pattern[str]:
    groups = "|".join(f"(?P<{answer}>{pattern})" for answer, pattern in spellings.items())
    return re.compile(rf"{lead}\b(?:{groups}){end}" if groups else "(?!)")


_ENTAILED = rf"{_SURELY}entail(?:ed|ment)(?: by the premises)?"
_FOLLOWS = (
    rf"{_IS}{_ENTAILED}"
    rf"|{_SUBJECT} {_SURELY}(?:follows|does {_SURELY}follow)(?: from the premises)?"
    rf"|{_PREMISES} (?:do )?{_SURELY}entail {_SUBJECT}"
)
_DOES_NOT_FOLLOW = (
    rf"(?:{_IS}(?:not|non|no)[ -]?|{_SUBJECT} isn't ){_ENTAILED}"
    rf"|(?:{_SUBJECT} )?does{_NOT} {_SURELY}follow(?: from the premises)?"
    rf"|{_PREMISES} do{_NOT} {_SURELY}entail {_SUBJECT}"
)

YES_OR_NO = Choice(
    {"no": rf"{_DOES_NOT_FOLLOW}|no", "yes": rf"{_FOLLOWS}|yes"},
    {"no": r"false|(?:label:? )?0(?:[.,]0{1,9})?", "yes": r"true|(?:label:? )?1(?:[.,]0{1,9})?"},
)
_OPEN = (
    r"(?:unknown|undetermined|uncertain|indeterminate|neutral|neither true nor false"
    r"|(?:impossible|not possible) to (?:determine|know|tell|say))"
)
_CANNOT_TELL = (
    rf"(?:{_SUBJECT} |this )?can(?:not| not|'t) be (?:determined|known|decided)"
    r"|(?:we |i |one )?can(?:not| not|'t) (?:determine|tell|know|say)"
    r"|(?:there is )?(?:not enough|insufficient) information"
)
_ABOUT = (
    rf"(?: (?:whether|if) {_SUBJECT} is true(?: or (?:false|not))?)?"
    r"(?: from the (?:given )?(?:premises|information))?"
)
_MUST_BE = rf"(?:{_SUBJECT}(?: is|'s| must be) )?{_SURELY}"
# "Not true", "no" and "does not follow" leave two answers open, so they are none.
TRUE_FALSE_UNKNOWN = Choice(
    {
        "entailed": rf"{_MUST_BE}true|{_FOLLOWS}",
        "contradicted": rf"{_MUST_BE}false|{_IS}contradicted(?: by the premises)?",
        "undetermined": rf"(?:{_IS}{_OPEN}|{_CANNOT_TELL}){_ABOUT}",
    },
    {},
)
VERDICTS = Choice(
    {
        "entailed": _FOLLOWS,
        "contradicted": rf"{_IS}contradict(?:ed|ion)(?: by the premises)?",
        "undetermined": rf"{_IS}(?:undetermined|indeterminate|neutral)",
        "inconsistent": rf"(?:{_PREMISES} are )?inconsistent(?: premises)?(?! with)",
    },
    {},
)
