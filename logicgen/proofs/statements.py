"""Reading what a step says: a formula, or sentences joined by connectives."""

import functools
import re
from collections.abc import Iterator

from ..errors import UsageError
from ..llm.answers.plain_text import plain
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import Formula

_KEPT_UNDERSCORE = "\u02cd"  # `plain` takes every _ for Markdown.
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_LATEX = {
    "land|wedge": "∧",
    "lor|vee": "∨",
    "oplus": "⊕",
    "to|implies|(?:long)?rightarrow": "→",
    "iff|(?:long)?leftrightarrow": "↔",
    "forall": "∀",
    "exists": "∃",
    "bot": "⊥",
    "left|right|q?quad": " ",
}
_SYMBOLS = (
    (r"<[-=]>|[⇔⟷⟺≡]", "↔"),
    (r"[-=]>|[⇒⟶⟹⊃]", "→"),
    (r"&&?", "∧"),
    (r"\|\|?", "∨"),
    (r"\^", "⊕"),
    (r"~|!(?=[\w(])", "¬"),
    (r"\bcan't\b", "cannot"),
    (r"\b(is|does)n't\b", r"\1 not"),
    (r"\b([a-z])_(\d+)\b", r"\1\2"),
)
_DENIAL = "(?:it is (?:not the case|not true|false) that|not)"
_CONNECTIVES = (
    (r",? or both\b|\bit is (?:true|the case) that ", ""),
    (r"^(?=.*but not both$)(.*?),? or (.*?),? but not both$", r"\1 ⊕ \2"),
    (r"\b(?:forall|for (?:all|every|any)) ", "∀"),
    (r"\b(?:there )?exists (?:an? (?=\w+ such that))?", "∃"),
    (r"^(∃\w+) such that ", r"\1: "),
    (r"\bxor\b", "⊕"),
    (r"(?<=[\d)]) v (?=[\w¬(])", " ∨ "),
    (r"^([∀∃] ?\w+) ?[.:,] (.*)", r"\1 (\2)"),
    (r",? \b(?:if and only if|iff|exactly if)\b", " ↔"),
    (r",? \b(?:only if|implies(?: that)?) ", " → "),
    (r"^if (?!.*\bthen\b)([^,]*), ", r"\1 → "),
    (r"(^|\(|\bthen )if\b", r"\1"),
    (r",? then\b", " →"),
    (r"^(.*?),? if (.*)", r"(\2) → (\1)"),
    (rf"^{_DENIAL} (n?either .*)", r"¬(\1)"),
    (rf"^(?:neither|{_DENIAL} both) (.*)", r"¬(\1)"),
    (r"(?<=[(→]) ?neither ([^()]*)", r"¬(\1)"),
    (rf"\b{_DENIAL} ?\(", "¬("),
    (r"\b(?:either|both) ", ""),
    (r",? \b(?:n?or|unless)\b", " ∨"),
    (r",? \b(?:and|but)\b", " ∧"),
)
_ATOM = re.compile(r"(?<![∀∃])(?<![∀∃] )\b(\w+) ?\(([\w, ]{1,300})\)")
_LOGIC = re.compile(r"([∀∃] ?\w+|\b\w+\([\w,]+\)|[¬∧∨⊕→↔()])")
_SIGNED = re.compile(rf"(?:({_DENIAL}) )?(.*?)(?: is (false|true))?")


def tidy(text: str) -> str:
    """As `plain`, but with LaTeX's connectives as symbols, and with names kept whole."""
    text = text.lower().translate(_SUBSCRIPTS)
    for names, symbol in _LATEX.items() if "\\" in text else ():
        text = re.sub(rf"\\(?:{names})(?![a-z])", symbol, text)
    text = re.sub(r"(?<=[^\W_])\\?_\{?(?=[^\W_])", _KEPT_UNDERSCORE, text)
    return plain(text).replace(_KEPT_UNDERSCORE, "_")


def _with_symbols(text: str) -> str:
    for pattern, symbol in _SYMBOLS:
        text = re.sub(pattern, symbol, text)
    return text.strip(" .!")


@functools.lru_cache(maxsize=1 << 14)
def spelling(phrase: str) -> str:
    """A dataset's phrase, as it stands in a step that has been tidied."""
    return _with_symbols(tidy(phrase))


class Reader:
    """Reads formulas, and sentences joined by connectives. Its subclasses know the sentences."""

    def read(self, text: str) -> Formula | None:
        text = self._shortened(_with_symbols(text))
        formula = self._sentence(text) or self._compound(text)
        try:
            return parse_formula(formula) if formula else None
        except UsageError:
            return None

    def _shortened(self, text: str) -> str:
        return text

    def _sentence(self, text: str) -> str | None:
        return None

    def _compound(self, text: str) -> str | None:
        text = text.replace("[", "(").replace("]", ")")
        text = re.sub(r"(?<=\w) ?, (?=\w+ ?\))", ",", text)
        for pattern, symbol in _CONNECTIVES:
            text = re.sub(pattern, symbol, text)
        text = _ATOM.sub(lambda atom: f"{atom[1]}({atom[2].replace(' ', '')})", text)
        text = re.sub("[,;] ", " ∨ " if "∨" in text and "∧" not in text else " ∧ ", text)
        pieces = _LOGIC.split(text)
        for place, said in enumerate(self._completed([each.strip() for each in pieces[::2]])):
            if (part := self._part(said)) is None:
                return None
            pieces[2 * place] = part
        return " ".join(pieces)

    def _completed(self, parts: list[str]) -> Iterator[str]:
        """With any subject that was left out, as in "Alice is tall or honest"."""
        return iter(parts)

    def _part(self, text: str) -> str | None:
        """What stands between two connectives."""
        if re.fullmatch(_DENIAL, text):
            return "¬"
        if not text or not (signed := _SIGNED.fullmatch(text)):
            return None if text else ""
        said = signed[2] if signed[2].isidentifier() else self._sentence(signed[2])
        return said and f"{'¬' * (bool(signed[1]) != (signed[3] == 'false'))}({said})"
