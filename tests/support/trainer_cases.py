"""What the tests of trainers share. None of it needs a download."""

import itertools

import logicgen
from logicgen.tasks import make_task, task_names

SMALL = {"depth": "2-3"}
EVERY_TASK = [{"task": task} for task in task_names() if make_task(task).row_type == "entailment"]
EVERY_TASK += [{"task": "three-way", "answers": "ja,nein,offen"}]


def name_of(settings):
    return "-".join(settings.values())


def right_replies(count, **settings):
    """Our own worked reply to each of a stream's first prompts."""
    chats = itertools.islice(logicgen.stream(format="chat", **settings), count)
    return {chat["messages"][0]["content"]: chat["messages"][1]["content"] for chat in chats}


def byte_tokenizer():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({byte: number for number, byte in enumerate(alphabet)}, []))
    inner.pre_tokenizer, inner.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    template = "{% for message in messages %}{{ message.content }}<end>{% endfor %}"
    return PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<end>", pad_token="<pad>", chat_template=template
    )
