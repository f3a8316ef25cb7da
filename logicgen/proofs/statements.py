"""Reading a statement: a formula, or sentences joined by connectives in symbols or in English."""

import functools
import re
from collections.abc import Iterable

from ..errors import UsageError
from ..logic.formulas.syntax import parse_formula
from ..logic.formulas.tree import Formula, with_usual_variables
from ..problem import Problem, names_in
from .layout import tidy

_BOUNDS = (("≥", ">="), ("≤", "<="), ("=", "=="))
_SYMBOLS = (
    (r"<[-=]>|[⇔⟷⟺≡]", "↔"),
    (r"[-=]>|[⇒⟶⟹⊃]", "→"),
    (r"&&?", "∧"),
    (r"!=|=/=", "≠"),
    (r"(?:∃|\bexists) ?!(?= ?\w)", "∃=1 "),
    # "exists>=2" and LaTeX's "∃^{≥ 2}" are ∃≥2.
    *((rf"(?:∃|\bexists)[ ^]{{0,3}}(?:{s}|{typed}) ?", f"∃{s}") for s, typed in _BOUNDS),
    (r"\|\|?", "∨"),
    (r"~|!(?=[\w(])", "¬"),
    (r"\bcan't\b", "cannot"),
    (r"\b(is|does)n't\b", r"\1 not"),
    (r"\b([a-z])_(\d+)\b", r"\1\2"),  # LaTeX's w_1.
)
_DENIAL = "(?:it is (?:not the case|not true|false) that|not)"
_BINDER = r"[∀∃](?:[≥≤=]\d+)? ?\w+"  # "∀x" or "∃≥2 x".
# Applied in this order, these turn English connectives into symbols.
_CONNECTIVES = (
    (r",? or both\b|\bit is (?:true|the case) that ", ""),
    (r"^(?=.*but not both$)(.*?),? or (.*?),? but not both$", r"\1 ⊕ \2"),
    (r"\b(?:forall|for (?:all|every|any)) ", "∀"),
    (r"\b(?:there )?exists (?:an? (?=\w+ such that))?", "∃"),
    (rf"^({_BINDER})(?: such that| ?[.:,]) (.*)", r"\1 (\2)"),  # "∀x: A" reaches to the end.
    (r"\bxor\b", "⊕"),
    (r"(?<=[\d)]) v (?=[\w¬(])", " ∨ "),  # "A1 v A2"
    (r",? \b(?:if and only if|iff|exactly if)\b", " ↔"),
    (r",? \b(?:only if|implies(?: that)?) ", " → "),
    (r"^if (?!.*\bthen\b)([^,]*), ", r"\1 → "),  # "if A, B"
    (r"(^|\(|\bthen )if\b", r"\1"),  # "if A then B", with the next line.
    (r",? then\b", " →"),
    (r"^(.*?),? if (.*)", r"(\2) → (\1)"),  # "B if A"
    (rf"^{_DENIAL} (n?either .*)", r"¬(\1)"),  # "not either A or B"
    (rf"^(?:neither|{_DENIAL} both) (.*)", r"¬(\1)"),  # "not both A and B"
    (r"(?<=[(→]) ?neither ([^()]*)", r"¬(\1)"),  # "A → neither B nor C"
    (rf"\b{_DENIAL} ?\(", "¬("),
    (r"\b(?:either|both) ", ""),
    (r",? \b(?:n?or|unless)\b", " ∨"),
    (r",? \b(?:and|but)\b", " ∧"),
)
# An atom with stray spaces, as LaTeX leaves it: "audits (c, kofi)".
_ATOM = re.compile(r"(?<![∀∃])(?<![∀∃] )(?<![≥≤=]\d )\b(\w+) ?\(([\w, ]{1,300})\)")
# What is in symbols already: "∀x", "audits(c,kofi)", "c = kofi", a connective or a parenthesis.
_LOGIC = re.compile(rf"({_BINDER}|\b\w+\([\w,]+\)|\b\w+ ?[=≠] ?\w+|[¬∧∨⊕→↔⊤⊥()])")
# "A", "not A" or "A is false".
_SIGNED = re.compile(rf"(?:({_DENIAL}) )?(.*?)(?: is (false|true))?")


def _with_symbols(text: str) -> str:
    for pattern, symbol in _SYMBOLS:
        text = re.sub(pattern, symbol, text)
    return text.strip(" .!")


@functools.lru_cache(maxsize=1 << 14)
def spelling(phrase: str) -> str:
    """A dataset's phrase, spelled as a `Reader` meets it in a step."""
    return _with_symbols(tidy(phrase))


class Reader:
    """Reads the statements of one problem. Its subclasses know the dataset's sentences too."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def read(self, text: str) -> Formula | None:
        """The formula that a tidied text says, or None if it cannot be read."""
        text = self._shortened(_with_symbols(text))
        try:
            formula = parse_formula(self._sentence(text) or self._compound(text))
        except UsageError:
            return None
        return with_usual_variables(formula, names_in(formula))

    def _shortened(self, text: str) -> str:
        """The text, with whatever can be put into symbols wherever it stands."""
        return text

    def _sentence(self, text: str) -> str | None:
        """The formula, if the whole text is one sentence in the dataset's words."""
        return None

    def _completed(self, parts: list[str]) -> Iterable[str]:
        """The parts, each with its subject where that was left out, as in "c is tall or busy"."""
        return parts

    def _compound(self, text: str) -> str:
        """The text in symbols, or nothing if a part between its connectives cannot be read."""
        text = text.replace("[", "(").replace("]", ")")
        text = re.sub(r"(?<=\w) ?, (?=\w+ ?\))", ",", text)
        for pattern, symbol in _CONNECTIVES:
            text = re.sub(pattern, symbol, text)
        text = _ATOM.sub(lambda atom: f"{atom[1]}({atom[2].replace(' ', '')})", text)
        text = re.sub("[,;] ", " ∨ " if "∨" in text and "∧" not in text else " ∧ ", text)
        pieces = _LOGIC.split(text)
        for place, part in enumerate(self._completed([each.strip() for each in pieces[::2]])):
            if part and not (part := self._signed(part)):
                return ""
            pieces[2 * place] = part
        return " ".join(pieces)

    def _signed(self, text: str) -> str:
        if re.fullmatch(_DENIAL, text):
            return "¬"
        signed = _SIGNED.fullmatch(text)
        assert signed
        said = signed[2] if signed[2].isidentifier() else self._sentence(signed[2])
        return f"{'¬' * (bool(signed[1]) != (signed[3] == 'false'))}({said})" if said else ""
