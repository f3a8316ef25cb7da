"""Reasoning and all that follows an end token are never the answer, whichever model wrote them."""

import pytest

import logicgen
from logicgen.tasks import Reply, read_reply

THOUGHT = "We need to check.\nAnswer: yes\nPremise 2 is in the way, though."
# How a model opens its reasoning, closes it, and ends its turn.
FORMATS = {
    "gpt-oss": (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    "gpt-oss, with a constraint": (
        "<|channel|>commentary<|message|>",
        "<|end|><|start|>assistant<|channel|>final <|constrain|><|message|>",
        "",
    ),
    "gpt-oss, no special tokens": ("analysis", "assistantfinal", ""),
    "gpt-oss, with its role": ("assistantanalysis", "assistantcommentaryYes.assistantfinal", ""),
    "Gemma": ("<|channel>thought\n", "<channel|>", "<turn|>"),
    "MedGemma": ("<unused94>thought\n", "<unused95>", "<end_of_turn>"),
    "Qwen": ("<think>\n", "\n</think>\n\n", "<|im_end|>"),
    "DeepSeek": ("<think>\n", "</think>", "<｜end▁of▁sentence｜>"),
    "Kimi-VL": ("◁think▷", "◁/think▷", "<|im_end|>"),
    "Kimi K3": (
        "<|open|>think<|sep|>",
        "<|close|>think<|sep|><|open|>response<|sep|>",
        "<|close|>response<|sep|><|close|>message<|sep|><|end_of_msg|>",
    ),
    "Kimi K3, no special tokens": ("<|open|>think<|sep|>", "thinkresponse", "responsemessage"),
    "Seed": (
        "<seed:think><seed:cot_budget_reflect>So far 9 tokens.</seed:cot_budget_reflect>",
        "</seed:think>",
        "<seed:eos>",
    ),
    "MiniMax": ("<mm:think>", "</mm:think>", "[e~["),
    "Command": (
        "<|START_THINKING|>",
        "<|END_THINKING|><|START_RESPONSE|>",
        "<|END_RESPONSE|><|END_OF_TURN_TOKEN|>",
    ),
    "OpenThinker": (
        "<|begin_of_thought|>",
        "<|end_of_thought|>\n<|begin_of_solution|>",
        "<|end_of_solution|>",
    ),
    "EXAONE": ("<thought>\n", "</thought>", "[|endofturn|]"),
    "Apertus": ("<|inner_prefix|>", "<|inner_suffix|>", "<|assistant_end|>"),
    "Solar": ("<|think|>", "<|end|><|begin|>assistant<|content|>", "<|end|>"),
    "recipients": (
        " to=self<|message|>",
        "<|eom|><|start|>assistant to=user<|message|>",
        "<|eot|>",
    ),
    "recipients, no special tokens": ("assistant to=self", "assistant to=user", ""),
    "an invented prefix": ("<acme:deep_reasoning>", "</acme:deep_reasoning>", "<acme:eos>"),
    "an invented bracket": ("[BEGIN_THINKING]", "[END_THINKING]", "<|eot_id|>"),
    "Magistral": ("[THINK]", "[/THINK]", "</s>"),
}
QUESTION = "Does the hypothesis follow from these premises?"


def read(completion, prompt=None, *, strict=False):
    """The one answer that earns the reward, if any does."""
    earned = logicgen.reward(
        [completion] * 2, answer=["yes", "no"], prompts=[prompt] * 2, strict=strict
    )
    return {(1, 0): "yes", (0, 1): "no", (0, 0): None}[tuple(earned)]


def both(completion, prompt=None):
    return {read(completion, prompt, strict=strict) for strict in (False, True)}


@pytest.mark.parametrize("model", FORMATS)
def test_only_what_follows_the_reasoning_counts(model):
    start, end, stop = FORMATS[model]
    opened = f"{QUESTION}\nassistant{start.removeprefix('assistant')}"
    for opening, prompt in ((start, QUESTION), ("", opened), ("", None), (opened, opened)):
        thought = opening + THOUGHT + end
        assert both(f"{thought}Answer: no{stop}", prompt) == {"no"}
        assert read(f"{thought}No{stop}", prompt) == "no"
        assert read(f"{thought}false{stop}", prompt) == "no"
        assert both(f"{thought}I cannot tell.{stop}", prompt) == {None}
        assert both(thought, prompt) == {None}
        if stop.endswith(tuple(">[]")):
            assert both(f"{thought}Answer: no{stop}Is 9 odd?{end}\nAnswer: yes", prompt) == {"no"}


@pytest.mark.parametrize("model", FORMATS)
def test_a_reply_cut_off_in_its_reasoning_earns_nothing(model):
    start, end, _ = FORMATS[model]
    opened = f"{QUESTION}\nassistant{start.removeprefix('assistant')}"
    prefilled = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": start}]
    for thought in ("", THOUGHT[:20], THOUGHT[:29], THOUGHT):
        assert read_reply(start + thought) == Reply("", cut_off=True)
        for prompt in (opened, f"{opened}Okay. ", prefilled):
            assert read_reply(thought, prompt) == Reply("", cut_off=True)
    assert both("Answer: no", opened + end) == {"no"}


@pytest.mark.parametrize(
    "prompt",
    [
        "Reason within <think> and </think>.",
        "You are an assistant. Open with <think> if you need to. Is it so?",
        [{"role": "user", "content": "Is it so? You may open with <think>"}],
        "<|turn>system\n<|think|><turn|>\n<|turn>user\nIs it so?<turn|>\n<|turn>model\n",
        "Valid channels: analysis, commentary, final.<|end|><|start|>assistant",
    ],
)
def test_a_prompt_that_names_a_tag_opens_no_block(prompt):
    assert both("Answer: no", prompt) == {"no"}


@pytest.mark.parametrize(
    ("completion", "answer"),
    [
        ("thought\nSo the answer is yes. Hm.\nNo.", "no"),
        ("thought\nSo the answer is yes. Hm.No.", "no"),
        ("thought\nThe answer is yes.\nIt fails.**Answer:** no", "no"),
        ("thought\nPremise 1 gives it, so the answer is yes.", None),
        ("thought\nAnswer: yes\nPremise 3 says", None),
        ("thought\nThe answer is yes. Premise 3 says", None),
        ("thought\nIt fails.\n<answer>\nno\n</answer>", "no"),
        ("finalAnswer: no", "no"),
        ("finalno", "no"),
        ("finally, the answer is no.", "no"),
        ("Analysis: premise 2 fails.\nAnswer: no", "no"),
        ("analysis of premise 2 shows it.\nAnswer: no", "no"),
        ("Thought: premise 2 fails, so the answer is no.", "no"),
    ],
)
def test_bare_channel_names_are_told_from_prose(completion, answer):
    assert read(completion) == answer


@pytest.mark.parametrize(
    ("completion", "reply"),
    [
        ("<ponder>Answer: yes", Reply("", True)),
        ("<|START_PLAN|>Answer: yes", Reply("", True)),
        ("<|START_PLAN|>Answer: yes<|END_PLAN|>no", Reply("no")),
        ("<|im_start|>think\nAnswer: yes\n<|im_start|>answer\nno", Reply("no")),
        ("<ponder>Answer: yes</ponder>no", Reply("no")),
        ("<ponder>Answer: yes</ponder>", Reply("")),
        ("<response>Answer: no</response>", Reply("Answer: no")),
        ("<think>Hm.</think><response>no</response>", Reply("no")),
        ("<think><analysis>Hm.</analysis>Answer: yes", Reply("", True)),
        ("<think>Hm.</think>Answer: yes<think>Or is it?", Reply("", True)),
        ("<think>Hm.<|endoftext|></think>Answer: yes", Reply("", True)),
        ("<think>Hm.\nUser: asks this.</think>no", Reply("no")),
        ("Answer: no [EOS] Answer: yes", Reply("Answer: no")),
        ("<|endoftext|>Is 9 odd?\nAnswer: yes", Reply("")),
        ("<pad> no</s><pad><pad>", Reply("no")),
        ("no<|im_end|>\n<|im_start|>assistant\nyes", Reply("no")),
        ("no<|eot_id|><|start_header_id|>assistant<|end_header_id|>yes", Reply("no")),
        ("no<|end|><|assistant|>yes", Reply("no")),
        ("no<|never_seen|>yes", Reply("no")),
        ("no\n\nUser: Is 9 odd?\nAnswer: yes", Reply("no")),
        ("So <|begin_of_box|>no<|end_of_box|>.", Reply("So <answer>no</answer>.")),
        ("thought\nHm.\n1. A.\nAnswer: entailed", Reply("Hm.\n1. A.\nAnswer: entailed")),
    ],
)
def test_marks_are_known_by_their_shape(completion, reply):
    assert read_reply(completion) == reply


def test_an_echo_of_a_prompt_that_shows_an_answer_is_passed_over():
    prompt = "Is Alice tall, given all that you have read above?\nReply like this.\nAnswer: yes"
    for shown in (prompt, [{"role": "user", "content": prompt}]):
        for echo in (prompt, prompt.replace("\n", "\n\n ").upper(), prompt[3:]):
            assert read(echo, shown) is None
        assert read(f"{prompt}\nno", shown) == read(f"Answer: no\n{prompt}", shown) == "no"
        assert read("Answer: yes", shown) == "yes"


def test_a_reply_may_repeat_the_words_of_a_worked_example():
    reply = "Therefore the hypothesis follows from the premises.\nAnswer: yes"
    assert read(reply, f"{QUESTION}\n{reply}\n\nNext problem.\n\n{QUESTION}") == "yes"
