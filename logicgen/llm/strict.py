"""The strict reader: a reply must end with an `Answer:` line, an <answer> tag or \\boxed{}."""

import re

from .answers.plain_text import SPECIAL_TOKEN, plain
from .answers.read_certificate import Claim, ModelReader, read_core

_CLOSERS = {"<answer>": "</answer>", "\\boxed{": "}"}
_MARKUP = " \t\r\n.*_`$"
_LINE = re.compile(r"(?:^|[.!?] )[\s*_#]{0,20}(?:final )?answer[*_ ]{0,9}:(.*)")
_RIVAL = re.compile(r"\\boxed\{|</answer>|answer\W{0,9}:\W{0,9}(?!the\b)\w")
_PREMISES = re.compile(r"premises?:? (none|[\d ,–-]+(?:and \d+)?) ?\.?")


def final_answer(reply: str) -> str:
    """What the reply's closing line, tag or box holds, as plain text. Empty if it has none."""
    reply = SPECIAL_TOKEN.sub("\n", reply).rstrip()
    bare = reply.rstrip(_MARKUP).removesuffix("\\]").removesuffix("\\)").rstrip(_MARKUP)
    line = _LINE.search(reply.rpartition("\n")[2])
    held = line[1] if line else ""
    for opener, closer in _CLOSERS.items():
        before, found, inside = bare.removesuffix(closer).rpartition(opener)
        # A brace on a later line than the box may close something else, such as a phrase.
        if found and bare.endswith(closer) and not (line and closer == "}" and "\n" in inside):
            held = "" if _RIVAL.search(before.rpartition("\n")[2]) else inside
            break
    # One form may stand within another, as in <answer>\boxed{yes}</answer>.
    return plain(held).removeprefix("answer:").strip()


def strict_certificate(reply: str, reader: ModelReader) -> Claim | None:
    held = final_answer(reply)
    if numbers := _PREMISES.fullmatch(held):
        core = read_core(numbers[1])
        return core and Claim(True, core[0])
    if opening := re.match(r"countermodel\b ?:?", held):
        model = reader(held[opening.end() :])
        return Claim(False, model[0]) if model and not model[1] else None
    return None
