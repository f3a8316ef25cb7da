"""Finding the numbered lines of a proof in a reply, under its Markdown and LaTeX."""

import re
from collections.abc import Callable

from ..wording.plain_text import plain, without_ties

NUMBER = r"\d{1,5}(?:\.\d{1,3}){0,9}[a-z]?"
"""The number of a step: 7, 3.1 or 2a."""
# A numbered line: "7. …", "Step 7: …", "(7) …", "- 7) …", "7 | …", or "3.1 …".
_LINE = re.compile(
    r"(?m)^[-•>|│ ]{0,99}(?:step |line |s)?[(\[]?"
    rf"(?:(\d{{1,5}}(?:\.\d{{1,3}}){{1,9}}) |({NUMBER})(?:[.):\]]{{1,2}}(?!\d)| [-–—|] ))"
    r"[|│ ]*(.*)"
)
# These bring each step onto a line of its own.
_LAYOUTS = (
    (r"</?answer> ?|(?:(?<=\n)\d{1,5}[.)] )?(?=\banswer:)", "\n"),  # "8. Answer: entailed"
    (r"(?:(?<=[a-z)][.!?])|(?<=proof:)) ?(?=(?:step )?1[.:] )", "\n"),  # "… will do.1. Suppose"
    (r"(?m)^(step \d{1,5})[.:]?\n", r"\1: "),  # A heading "Step 2" above its statement.
    (r"\n[-• ]{0,4}(?:justification|reason|cites?):(.*)", r" (\1)"),  # "Reason: …" below it.
    (r"\n(?=[(\[](?:by |from )?(?:premise|step))", " "),  # "(premise 2)" below it.
    (r"(?m)^(\| ?\d{1,5})\.? ?\|(.*)\|([^|\n]*)\|$", r"\1. \2 (\3)"),  # "| 2 | A1 | premise 1 |"
)
_LATEX = {"land": "∧", "wedge": "∧", "lor": "∨", "vee": "∨", "oplus": "⊕", "bot": "⊥"}
_LATEX |= {"forall": "∀", "exists": "∃", "nexists": "¬∃", "veebar": "⊕", "sim": "¬", "colon": ":"}
_LATEX |= dict.fromkeys(["left", "right", "quad", "qquad", "operatorname", "displaystyle"], " ")
_LATEX |= dict.fromkeys(["big", "bigl", "bigr", "bigg", "biggl", "biggr"], " ")
_LATEX |= {"neq": "≠", "ne": "≠", "geq": "≥", "ge": "≥", "leq": "≤", "le": "≤", "top": "⊤"}
_LATEX |= dict.fromkeys(["to", "implies", "rightarrow", "longrightarrow", "supset"], "→")
_LATEX |= dict.fromkeys(["iff", "leftrightarrow", "longleftrightarrow", "equiv"], "↔")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_KEPT_UNDERSCORE = "\u02cd"  # `plain` takes every _ for Markdown.


def tidy(text: str, cleaned: Callable[[str], str] = plain) -> str:
    """As `cleaned`, but LaTeX's connectives become symbols, and data_steward stays one name."""
    text = without_ties(text.lower()).translate(_SUBSCRIPTS)
    text = text.replace("/\\", "∧").replace("\\/", "∨")
    text = re.sub(r"\\([a-z]+)", lambda command: _LATEX.get(command[1], command[0]), text)
    text = re.sub(r"(?<=[^\W_])\\?_\{?(?=[^\W_])", _KEPT_UNDERSCORE, text)
    return cleaned(text).replace(_KEPT_UNDERSCORE, "_")


def numbered_list(text: str) -> tuple[list[tuple[str, str]], str]:
    """The number and tidied text of each line in the last list, and the text after that list.

    A draft or some quoted premises may come first. A new list starts at a number that is no
    higher than the first number of the list so far, so the last list in 8, 15, 1, 2 is 1, 2.
    """
    text = tidy(text)
    for pattern, replacement in _LAYOUTS:
        text = re.sub(pattern, replacement, text)
    lines: list[tuple[str, str]] = []
    end = 0
    for found in _LINE.finditer(text):
        number, end = found[1] or found[2], found.end()
        if lines and _order(number) <= _order(lines[0][0]):
            lines = []
        lines.append((number, found[3].strip()))
    return lines, text[end:]


def _order(number: str) -> list[str]:
    return [part.zfill(5) for part in re.findall(r"\d+|[a-z]", number)]
