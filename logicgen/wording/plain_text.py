"""A model's text without its decoration, so that it can be compared with our own words."""

import re
import unicodedata

_TYPOGRAPHY = str.maketrans(
    "\r\u2028\u2029\x85“”„«»‘’：。，；！？（）\u2010\u2011\u2212",
    "\n\n\n\n" + '"""""' + "'':.,;!?()---",
    "\xad\u200b\ufeff",
)
_COMMAND = re.compile(r"(?<!/)\\(?!boxed|fbox)[a-z]{2}")
# A tilde where no negation would stand, as in "\forall x~(" and "~ \land", or LaTeX's own negation.
_TIE = re.compile(
    r"[\w).,;:}]~(?!~)|\\(?:neg|lnot)"
    r"|~ ?\\(?:land|lor|wedge|vee|oplus|to|implies|iff|[a-z]{0,13}arrow)(?![a-z])"
)
_REPLACED = (
    (r"\x1b\[[\d;]{0,20}m", ""),  # A terminal's colours.
    (r"<(?:br ?/?|/?p)>", "\n"),
    (r"\\(?:neg|lnot)(?![a-z])", "¬"),
    # LaTeX and HTML that only set a font or a space: \textbf, \[, <b>.
    (r"\\(?:text|math)[a-z]{0,6}|\\[()\[\],:;! ]|</?(?:b|i|u|em|strong|code)>", " "),
    (r"\\(?:q?quad|hline|(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr|]{1,20}\})?)", " "),
    # Code fences, the signs of Markdown, braces and quotes. The apostrophe of "isn't" stays.
    (r"```[a-z]{0,10}(?=\n)|[*_`#$\"{}\\]|(?<!\w)'|'(?!\w)", " "),
    (r"[^\S\n]+", " "),
    (r" ?\n[ \n]*", "\n"),
)


def plain(text: str) -> str:
    """The text in lower case, without Markdown, LaTeX, quotes, repeated spaces and blank lines.

    For example, `**Answer:** $\\text{Yes}$` becomes `answer: yes`.
    """
    text = without_ties(text.lower()).translate(_TYPOGRAPHY)
    # Composing takes quadratic time on a long run of accents, which no real word has.
    text = re.sub(r"[^\x00-\x20]{1,200}", _composed, text) if not text.isascii() else text
    for pattern, replacement in _REPLACED:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def without_ties(text: str) -> str:
    """In LaTeX a tilde is a space. It stays a negation unless its line shows that it is a space."""
    if "~" not in text:
        return text
    return "\n".join(
        re.sub("(?<!~)~(?!~)", " ", line) if _COMMAND.search(line) and _TIE.search(line) else line
        for line in text.split("\n")
    )


def _composed(word: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", word[0])
