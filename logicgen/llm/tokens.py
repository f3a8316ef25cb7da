"""How many tokens a text may take, with no tokenizer at hand."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,3}|[^ ]")


def most_tokens(text: str) -> int:
    """A generous estimate: one for up to three letters, and one for each byte of anything else."""
    return len(_PIECE.findall(text)) + len(text.encode()) - len(text)
