"""How many tokens a text may take, and with a tokenizer at hand, how many a record does take."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from ..errors import UsageError, require_extra
from ..progress import warn
from ..rows.row_type import Row

_PIECE = re.compile(r"[A-Za-z]{1,3}|[^ ]")


def most_tokens(text: str) -> int:
    """A generous estimate: one for up to three letters, and one for each byte of anything else."""
    return len(_PIECE.findall(text)) + len(text.encode()) - len(text)


class TokenCounter:
    """Counts what a trainer gives its model: the messages inside the tokenizer's chat template."""

    def __init__(self, name: str, *, for_messages: bool) -> None:
        self._name, self._tokenizer = name, _load_tokenizer(name)
        if for_messages and not self._tokenizer.chat_template:
            warn(
                f"The tokenizer {name} has no chat template, so only the text of the messages is "
                "counted. Leave room in --max-tokens for what your trainer adds."
            )

    def count(self, records: Sequence[Row]) -> list[int]:
        """The tokens of each chat, or of each prompt up to where the model starts its reply."""
        if not records:
            return []
        is_chat = "messages" in records[0]
        inputs = [record["messages" if is_chat else "prompt"] for record in records]
        is_text = isinstance(inputs[0], str)
        is_templated = bool(self._tokenizer.chat_template) and not is_text
        if is_templated:
            inputs = self._templated(inputs, is_chat)
        elif not is_text:
            inputs = ["\n".join(message["content"] for message in chat) for chat in inputs]
        # A chat template writes the special tokens itself.
        encoded = self._tokenizer(inputs, add_special_tokens=not is_templated, verbose=False)
        return list(map(len, encoded["input_ids"]))

    def _templated(self, chats: list[Any], has_reply: bool) -> list[str]:
        settings = {"tokenize": False, "add_generation_prompt": not has_reply}
        try:
            return list(self._tokenizer.apply_chat_template(chats, **settings))
        except (jinja2.TemplateError, ValueError, TypeError) as error:
            has_system = chats[0][0]["role"] == "system"
            raise UsageError(
                f"The chat template of {self._name} refuses these messages: {_reason(error)}. "
                f"{'Leave out --system, or pass' if has_system else 'Pass'} another --tokenizer."
            ) from None


def _load_tokenizer(name: str) -> Any:
    require_extra("tokens", "--tokenizer", "transformers")
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    try:
        if Path(name).is_file():
            return PreTrainedTokenizerFast(tokenizer_file=name)  # type: ignore[no-untyped-call]
        if (name.startswith(".") or Path(name).is_absolute()) and not Path(name).is_dir():
            raise ValueError("there is no such folder")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        # Where its files are missing, transformers makes up a tokenizer with no words.
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise ValueError("it has no vocabulary")
    except Exception as error:  # transformers and its HTTP client share no base class.
        raise UsageError(
            f"Cannot load the tokenizer {name!r}: {_reason(error)}. Pass a model's name on the "
            "Hub, such as HuggingFaceTB/SmolLM2-135M-Instruct, its folder, or a tokenizer.json."
        ) from None
    return tokenizer


def _reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(" .:")
