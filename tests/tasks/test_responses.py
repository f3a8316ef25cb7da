"""Chat messages and the responses of servers are read like the text that they hold."""

from types import SimpleNamespace

import numpy as np
import pytest

import logicgen
from logicgen.tasks import Reply, read_replies, read_reply

THOUGHT, SAID = "Answer: yes", "Answer: no"
OPENED = "Does it follow?<|im_end|>\n<|im_start|>assistant\n<think>\n"


def openai_chat(cut):
    message = {"role": "assistant", "content": SAID, "reasoning": THOUGHT, "refusal": None}
    choice = {"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}
    return {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}


def openai_responses(cut):
    thought = {"type": "reasoning", "summary": [], "content": [{"text": THOUGHT}]}
    parts = [{"type": "output_text", "text": SAID}]
    message = {"type": "message", "role": "assistant", "content": parts, "status": "completed"}
    return {
        "status": "incomplete" if cut else "completed",
        "output": [thought, message],
        "text": {"format": {"type": "text"}},
        "reasoning": {"effort": "low"},
    }


def anthropic(cut):
    blocks = [{"type": "thinking", "thinking": THOUGHT}, {"type": "text", "text": SAID}]
    reason = "max_tokens" if cut else "end_turn"
    return {"type": "message", "role": "assistant", "content": blocks, "stop_reason": reason}


def vllm_sample(cut):
    reason = "length" if cut else "stop"
    return {"index": 0, "text": f"{THOUGHT}</think>{SAID}", "finish_reason": reason}


def gemini(cut):
    content = {"role": "model", "parts": [{"text": THOUGHT, "thought": True}, {"text": SAID}]}
    return {"candidates": [{"content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}]}


def langchain(cut):
    metadata = {"finish_reason": "length" if cut else "stop"}
    message = {"type": "ai", "content": f"</think>{SAID}", "response_metadata": metadata}
    return [{"type": "human", "content": THOUGHT}, message]


RESPONSES = {
    "OpenAI chat": openai_chat,
    "OpenAI choice": lambda cut: openai_chat(cut)["choices"][0],
    "OpenAI completion": lambda cut: {"choices": [vllm_sample(cut)]},
    "OpenAI responses": openai_responses,
    "OpenAI batch": lambda cut: {"custom_id": "p", "response": {"body": openai_chat(cut)}},
    "Anthropic": anthropic,
    "Anthropic batch": lambda cut: {"result": {"type": "succeeded", "message": anthropic(cut)}},
    "Anthropic in a chat": lambda cut: [{"role": "user", "content": THOUGHT}, anthropic(cut)],
    "vLLM request": lambda cut: {"prompt": "?", "outputs": [vllm_sample(cut)]},
    "vLLM samples": lambda cut: [vllm_sample(cut)],
    "Gemini": gemini,
    "LangChain": langchain,
}


def as_object(value):
    if isinstance(value, dict):
        return SimpleNamespace(**{key: as_object(each) for key, each in value.items()})
    return list(map(as_object, value)) if isinstance(value, list) else value


def as_array(value):
    """As pandas reads lists from Parquet."""
    if isinstance(value, dict):
        return {key: as_array(each) for key, each in value.items()}
    return np.array(list(map(as_array, value)), object) if isinstance(value, list) else value


@pytest.mark.parametrize("server", RESPONSES)
def test_a_response_earns_what_its_text_does_unless_the_server_cut_it_off(server):
    for kind in (lambda value: value, as_object, as_array):
        whole, cut = (kind(RESPONSES[server](cut)) for cut in (False, True))
        for prompt in (None, OPENED):
            assert read_reply(whole, prompt) == Reply(SAID)
            assert read_reply(cut, prompt) == Reply("", cut_off=True)
        assert logicgen.reward([whole, cut], answer=["no", "no"]) == [1, 0]


def test_vllms_own_prompt_shows_an_open_block():
    sample = SimpleNamespace(text=SAID, finish_reason="stop")
    assert read_reply(SimpleNamespace(prompt=OPENED, outputs=[sample])).cut_off


@pytest.mark.parametrize(
    ("turns", "text"),
    [
        ([("assistant", "no"), ("user", "Sure?"), ("assistant", "yes")], "yes"),
        ([("assistant", "no"), ("tool", "yes")], "no"),
        ([("assistant", "no"), ("assistant", None)], ""),
        ([("user", "yes")], ""),
    ],
)
def test_only_the_last_message_of_the_assistant_counts(turns, text):
    assert read_reply([{"role": role, "content": said} for role, said in turns]).text == text


def test_reasoning_that_is_kept_apart_is_never_the_reply():
    own = {"role": "assistant", "content": None}
    for message in (
        own | {"reasoning_content": THOUGHT},
        own | {"channel": "analysis", "content": THOUGHT},
        own | {"content": [{"type": "reasoning", "text": THOUGHT}]},
    ):
        assert read_reply([message]).text == ""


@pytest.mark.parametrize(
    "several",
    [
        [SAID, THOUGHT],
        [{"text": SAID}, {"text": THOUGHT}],
        {"choices": [{"text": SAID}, {"text": THOUGHT}]},
        [anthropic(False), anthropic(False) | {"content": THOUGHT}],
    ],
)
def test_several_samples_are_kept_apart_and_reward_refuses_them(several):
    assert read_replies(several) == [Reply(SAID), Reply(THOUGHT)]
    with pytest.raises(logicgen.UsageError, match="holds 2 replies"):
        logicgen.reward([several], answer=["no"])


@pytest.mark.parametrize("unknown", [{"said": SAID}, object()])
def test_an_unknown_shape_is_refused_and_not_scored_zero(unknown):
    with pytest.raises(logicgen.UsageError, match="holds no replies"):
        logicgen.reward([unknown], answer=["no"])
