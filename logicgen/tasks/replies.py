"""The part of a completion that is graded: after the reasoning, and before any end token.

Marks are recognised by their shape, so a model that we have never seen is read as the others are.
A policy under training will try anything, so every pattern here runs in linear time.
"""

import re
from typing import NamedTuple

from ..errors import UsageError
from .answers import final_answer
from .responses import Sample, prefill_in, question_in, samples_in

_NAME = r"[\w:▁.-]{0,50}"
_THINKING = r"(?:think|thought|reason|scratch|analysis|reflection|monologue|inner_|working_out)"
_REPLYING = r"(?:final|response|solution|content)"
# A tokenizer's special token: <|im_end|>, <｜User｜>, <turn|>, [|endofturn|], </s>, [EOS].
_TOKEN = (
    rf"(?:[<\[][|｜]{_NAME}[|｜]?[>\]]|<\w{{1,30}}\|>|\[e~\[|\[eo[st]\]"
    r"|</?(?:s|(?:\w{1,20}:)?(?:[be]o[st]|pad)|unused\d{1,4}|(?:start|end)_of_(?:turn|text))>)"
)
# A tag whose name speaks of thinking: <think>, </mm:think>, <|END_THINKING|>, ◁think▷, [THINK].
_TAG = (
    rf"(?:[<◁][|｜]?/?(?={_NAME}{_THINKING}){_NAME}(?: \w{{1,20}}=[^<>\n]{{1,30}})?[|｜]?[>▷]"
    r"|\[\|?/?(?:\w{1,9}[ _])?(?:think(?:ing)?|thought)\|?\])"
)
_CLOSES = (
    # A tag with a slash or a word for ending: </think>, <|end_of_thought|>, <|inner_suffix|>.
    rf"(?=.[|｜]?(?:/|(?:{_NAME}[_: ])?(?:end|close|suffix))){_TAG}",
    # A token that ends a channel: <channel|>, <|close|>think, <unused95>.
    r"<channel\|>|<\|close\|> ?think|<unused\d{1,4}>(?!thought)",
    # The header of the message for the user: <|channel|>final, <|START_RESPONSE|>.
    rf"<\|(?:channel|open|im_start)\|> ?(?:{_REPLYING}|answer(?=\n))",
    rf"<\|(?:(?:start|begin)_(?:of_)?)?{_REPLYING}\|>",
    # The same headers where decoding dropped their tokens.
    r"(?:assistant ?|\A)to=user|assistantfinal|thinkresponse|\A(?-i:final)(?!ly|i[sz]|[\s_:-])",
)
_OPENS = (
    _TAG,
    rf"{_TOKEN} ?(?-i:analysis|commentary|think|thought)(?=[\n<]|\Z| to=)",
    r"(?:assistant ?|\A)to=self|assistant(?:analysis|commentary)|\A(?-i:analysis)(?![\s:,.])",
)
_MARK = re.compile(
    # Most places in a long reply are ruled out by this first look.
    r"(?i)(?=[<\[◁]|\A|\n[uh]|assistant|thinkresponse|responsemessage)"
    # In a model with channels, <|end|> ends only one message if the assistant starts another.
    rf"(?:(?P<goes_on><\|(?:end|eom)\|>{_TOKEN}(?=assistant)(?:assistant(?={_TOKEN}))?)"
    rf"|(?P<closes>{'|'.join(_CLOSES)})|(?P<opens>{'|'.join(_OPENS)})"
    rf"|(?P<token>{_TOKEN}|responsemessage\Z)|(?P<new_turn>\n(?-i:user\n|User:|Human:)))"
)
_ENDS_TEXT = re.compile(r"(?i)end|eo[stmd]|/s|return|stop|user|human|turn\||e~")
_BOX_TOKENS = re.compile(r"<\|(?:(begin)|end)_of_box\|>")
# Tags that only wrap the reply or a part of it: <response>, </final_output>, <proof>.
_WRAPPER = re.compile(rf"(?i)</?(?:final_)?(?:{_REPLYING}|reply|output|result|proof|code|strong)>")
# A tag of any other name that opens a reply is taken for reasoning: <ponder>, <|START_PLAN|>.
_FIRST_TAG = re.compile(
    rf"(?i)(?:(?!{_TOKEN})<|<\|(?:start|begin)_(?:of_)?)"
    rf"(?!\w*(?:{_REPLYING}|answer|turn|text|header|role))([a-z][\w:]{{2,40}})\|?>"
)
# What stands before a tag that a chat template opened: "assistant\n", "<｜Assistant｜>".
_HEADER = re.compile(rf"(?i)(?:assistant|model|\]ai)(?:[\s:|｜>\]\"]|{_TOKEN}){{0,8}}\Z")
# Gemma's channel, with its tokens dropped, leaves only its name.
_BARE_CHANNEL = re.compile(r"(?:\A|\bmodel\n)thought\n")
# Where such a thought runs into the reply: "blocks it.False", or a last line of one word.
_SEAM = re.compile(r"(?<=[a-z)][.!?])(?=[A-Z*])|\n(?=[^\w\n]{0,9}\w+\W{0,9}\Z)")
_LONGEST_PREFILL = 1000
_SHORT = 30  # "Answer: yes" may well stand in a prompt without being copied from it.


class Reply(NamedTuple):
    """What a model said to the user in the end."""

    text: str
    """It is empty if the reply was cut off."""
    cut_off: bool = False
    """Whether the server stopped the model, or the model never left its reasoning."""


_CUT_OFF = Reply("", cut_off=True)


def read_replies(completion: object, prompt: object = None) -> list[Reply]:
    """The reply of each sample in a text, a chat, or a server's response.

    The `prompt`, as text or as messages, shows whether a chat template opened the reasoning. A
    copy of it in the completion is passed over. A completion of an unknown shape has no replies.
    """
    if prompt is None:
        prompt = getattr(completion, "prompt", None)  # vLLM's RequestOutput holds its own.
    question, opened = question_in(prompt), _open_block(prefill_in(prompt))
    return [_reply(sample, question, opened) for sample in samples_in(completion)]


def read_reply(completion: object, prompt: object = None) -> Reply:
    """As `read_replies`, for a completion that must hold exactly one sample."""
    replies = read_replies(completion, prompt)
    if len(replies) != 1:
        raise UsageError(
            f"A completion holds {len(replies) or 'no'} replies: {completion!r:.200}. Pass one "
            "text, list of chat messages or response for each, and repeat the row for each sample."
        )
    return replies[0]


def _reply(sample: Sample, question: str, opened: str | None) -> Reply:
    if sample.cut_off:
        return _CUT_OFF
    text = _WRAPPER.sub("", _without_echo(sample.text, question)).lstrip()
    text = _BOX_TOKENS.sub(lambda token: "<answer>" if token[1] else "</answer>", text)
    block = None if sample.reasoned_apart else opened
    if not block and (tag := _FIRST_TAG.match(text)):
        closing = rf"(?i)</{tag[1]}>|<\|end_(?:of_)?{tag[1]}\|>"
        text, block = re.sub(closing, "</think>", text[tag.end() :]), "<think>"
    if (said := _after_reasoning(text, block)) is None:
        return _CUT_OFF
    if (channel := _BARE_CHANNEL.search(said)) is None:
        return Reply(said)
    said = said[channel.end() :]
    if final_answer(said, strict=True):
        return Reply(said)
    # Without a seam, a closing "so the answer is yes." may well be a thought that was cut off.
    *thought, last = _SEAM.split(said)
    return Reply(last) if thought else _CUT_OFF


def _after_reasoning(text: str, block: str | None) -> str | None:
    """The text after the reasoning and before the end, or None if it ends inside the reasoning.

    `block` is the mark of the block that is open, if one is.
    """
    start, end = 0, len(text)
    for mark in _MARK.finditer(text):
        if mark.lastgroup == "opens":
            block = block or mark[0]
        elif mark.lastgroup in ("closes", "goes_on"):
            # An inner tag of another name, as in <think><analysis></analysis>, leaves it open.
            names = re.findall(_THINKING, f"{block} {mark[0]}".lower())
            start, block = mark.end(), block if len(set(names)) > 1 else None
        elif block and mark.lastgroup == "new_turn":
            continue
        elif _ENDS_TEXT.search(mark[0]) or (not block and text[start : mark.start()].strip()):
            end = mark.start()
            break
        else:  # A token such as <|message|> only leads up to the text.
            start = mark.end()
    return None if block else text[start:end].strip()


def _open_block(prompt: str) -> str | None:
    """The mark of a block that a templated prompt leaves open. To name a tag does not open it."""
    tail = prompt[-_LONGEST_PREFILL:].lstrip()
    marks = [mark for mark in _MARK.finditer(tail) if mark.lastgroup in ("opens", "closes")]
    if not marks or (mark := marks[-1]).lastgroup == "closes":
        return None
    before, after = tail[: mark.start()], tail[mark.end() :]
    ends_with_it = not after.strip() and not re.search(r"\w $", before)
    follows_header = not before or _HEADER.search(before) or mark[0].startswith("assistant")
    return mark[0] if ends_with_it or follows_header else None


def _without_echo(text: str, question: str) -> str:
    words = question.lower().split()
    asked, spaced = " ".join(words), " ".join(text.lower().split())
    if len(spaced) > _SHORT and (asked.startswith(spaced) or asked.endswith(spaced)):
        return ""
    if len(asked) > _SHORT and asked in spaced:
        return re.sub("(?i)" + r"\s+".join(map(re.escape, words)), "\n", text)
    return text
