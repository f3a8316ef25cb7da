"""A model's text without its decoration, so that it can be compared with our own words."""

import re
import unicodedata

_TYPOGRAPHY = str.maketrans(
    "\r\u2028\u2029\x85“”„«»‘’：。，；！？（）\u2010\u2011\u2212",
    "\n\n\n\n" + '"""""' + "'':.,;!?()---",
    "\xad\u200b\ufeff",
)
_JOINS = r"\\(?:land|lor|wedge|vee|oplus|to|implies|iff|[a-z]{0,13}arrow)(?![a-z])"
# LaTeX in which a tilde is a space: "\forall x~", "~ \land ~", "\to~", "~\neg" and ",~\text".
_TIED = re.compile(
    rf"\\(?:forall|exists)[ ~]?\w{{1,9}}(?:[.:,]?~| ~ )|~ ?{_JOINS}(?: ?~)?|{_JOINS}~"
    r"|~? ?\\(?:neg|lnot)~?|\}~(?!~)|[\w),;:]~(?=\\(?:text|math))"
)
_REPLACED = (
    (r"\x1b\[[\d;]{0,20}m", ""),  # A terminal's colours.
    (r"<(?:br ?/?|/?p)>", "\n"),
    (r"\\\\\[[\d.]{1,4}[a-z]{2}\]", " "),  # LaTeX's \\[2pt].
    (r"\\(?:neg|lnot)(?![a-z])", "¬"),
    # LaTeX and HTML that only set a font or a space: \textbf, \[, <b>.
    (r"\\(?:text|math)[a-z]{0,6}|\\[()\[\],:;! ]|</?(?:b|i|u|em|strong|code)>", " "),
    (r"\\(?:q?quad|hline|newline|(?:begin|end)\{[a-z*]{1,20}\}(?:\{[lcr|]{1,20}\})?)", " "),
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
    """In LaTeX a tilde is a space. Any other stays, and is read as a negation."""
    return _TIED.sub(lambda found: found[0].replace("~", " "), text) if "~" in text else text


def _composed(word: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", word[0])
