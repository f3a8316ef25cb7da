"""Reading yes, no and verdicts from completions."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logicgen
from logicgen.tasks import VERDICTS

YES_OR_NO = ("yes", "no")

# In these tables X is the right answer, and Y another.
MARKED = """
Answer: X
answer:X.
ANSWER : X
Answer： X。
**Answer:** X
**Answer**: **X**.
*Final answer*: X
Final Answer: "X"
Answer: <b>X</b>
### Answer: (X)
> Answer: X
Answer:\\n\\nX
Answer:\\n- X
Answer:\\r\\nX\\r\\n
Answer: X ✅
Answer: X\\n\\n---
| Answer: | X |
It holds.Answer: X
It holdsAnswer: X
Since Alice is not tall the second premise fails. Answer: X
Let us see if it is so or not\\nAnswer: X
```\\nPremise 2 settles it.\\nAnswer: X\\n```
```text\\nAnswer: X```
~~~\\nAnswer: X\\n~~~
`Answer: X`
\\boxed{X}
$\\boxed{\\text{X}}$
The final answer is \\[ \\boxed{\\textbf{X}} \\]
**Final answer:** The hypothesis is \\boxed{X}.
Answer: X \\boxed{X}
<answer>X</answer>
So: <answer>\\n\\boxed{X}\\n</answer>.
{"answer": "X"}
```json\\n{"reasoning": "Y at first", "answer": "X"}\\n```
Answer: Y. Wait, premise 3 changes that. Answer: X
Answer: Y\\nOn second thoughts:\\nAnswer: X
\\boxed{Y}\\nOn reflection:\\n\\boxed{X}
~~Answer: Y~~\\nAnswer: X
Alice is not tall \\boxed{X}
If so, premise 2 fails: \\boxed{X}
Since we cannot tell whether Ann is tall, the hypothesis is \\boxed{X}
As the premises do not say if Ann is tall, the answer is \\boxed{X}.
Since assuming the opposite fails, it is \\boxed{X}
Assuming the premises hold, the hypothesis is \\boxed{X}
Short answer - it is so \\boxed{X}
The verdict would be \\boxed{X}
$\\text{Answer:}~\\text{X}$
"""

UNMARKED = """
X
 X !
**X**.
`X`
'X'
[X]
#### X
✅ X
```\\nX\\n```
Answer = X
Answer – X
**Answer** - X
## Answer\\n\\nX
**Final Answer**\\nX
The answer is X.
The answer is: X
<answer>The answer is X</answer>
I think the answer is **X**
Alice is not tall, so the answer is X.
Since Alice is not tall, the answer is X.
If we suppose so, premise 2 fails, so the correct answer is X.
Premise 2 does not apply — the answer is X.
The answer is not Y. The answer is X.
Answer: Y\\nNo, premise 3 blocks it. The answer is X.
"""

NO_ANSWER = """
X Y
X/Y
X, Y
X or Y
X\\nY
X. Y.
not X
X?
Maybe X
Xterday
X-ish
~~X~~
X, the question is hard. I cannot tell.
Premise 1 holds.\\nX\\nThen premise 2 gives
Answer: X or Y
Answer: X (Y)
Answer: X\\nY
Answer: X, or perhaps not
Answer: X if Alice is tall
Answer: X?
Answer: X...
Answer: X,
Answer: not X
Answer: probably X
Answer: ~~X~~
~~Answer: X~~
Answer: Y Answer: X
Answer: Y or Answer: X
Answer: Y\\nor\\nAnswer: X
Do not write Answer: X
Write "Answer: Y" if it follows, otherwise "Answer: X"
Answer: X\\nAnswer: I cannot tell
Answer: X\\nAnswer:
Answer: X\\nThe answer is not X.
Answer: X\\nWait, premise 3 may matter.
Answer: X\\nI take that back.
Answer: X. No, that is wrong.
So the answer is X. But premise 7 says that Olga
So the answer is X because premise 7 says that
The answer is Y and the answer is X.
I don't think the answer is X.
I don't think the answer is \\boxed{X}.
It is not true that the answer is X.
I doubt the answer is X
Suppose the answer is X.
Let me check whether the answer is X
Maybe the answer is X.
If premise 2 held, the answer is X.
\\boxed{Y} \\boxed{X}
\\boxed{Y} or \\boxed{X}
\\boxed{X} is wrong
\\boxed{X
The answer is not \\boxed{X}
It is not necessarily \\boxed{X}
But if Ann sings, and Bo too, the answer is X.
Under that assumption, the answer is X.
It might be \\boxed{X}
If premise 2 held, it would be \\boxed{X}
I don't think it is \\boxed{X}
Answer: Y. Alternatively, Answer: X
<answer>Y</answer><answer>X</answer>
<answer>X
<answer>X</answer> Hmm, let me
"""

WORDS = [("yes", "no"), ("inconsistent", "entailed")]


def credited(completion, answers=YES_OR_NO, strict=False, **columns):
    """The answers for which the completion would be rewarded."""
    columns = {name: [value] * len(answers) for name, value in columns.items()}
    rewards = logicgen.reward(
        [completion] * len(answers), answer=list(answers), strict=strict, **columns
    )
    return [answer for answer, reward in zip(answers, rewards, strict=True) if reward]


def filled(form, right, wrong):
    text = form.replace("\\n", "\n").replace("\\r", "\r")
    return text.replace("X", "\0").replace("Y", wrong).replace("\0", right)


def misread(table, is_answer, strict):
    """The completions, made from each line of the table, that are read wrongly."""
    wrong = []
    for form, (right, other) in itertools.product(table.strip("\n").split("\n"), WORDS):
        completion = filled(form, right.title(), other)
        answers = YES_OR_NO if right in YES_OR_NO else VERDICTS
        if credited(completion, answers, strict) != [right] * is_answer:
            wrong.append(completion)
    return wrong


@pytest.mark.parametrize("strict", [False, True])
def test_a_final_line_tag_or_box_is_read_however_it_is_spelled(strict):
    assert misread(MARKED, True, strict) == []


def test_the_answer_alone_or_after_the_answer_is_counts_unless_reading_is_strict():
    assert misread(UNMARKED, True, strict=False) == misread(UNMARKED, False, strict=True) == []


@pytest.mark.parametrize("strict", [False, True])
def test_an_answer_that_is_hedged_withdrawn_or_cut_off_earns_nothing(strict):
    assert misread(NO_ANSWER, False, strict) == []


@pytest.mark.parametrize(
    ("completion", "answer"),
    [
        ("not entailed", "no"),
        ("not_entailed", "no"),
        ("NOT-ENTAILED.", "no"),
        ("Answer: **not** entailed", "no"),
        ("Answer: non-entailment", "no"),
        ("The answer is not entailed.", "no"),
        ("No, the hypothesis is not entailed.", "no"),
        ("entailed", "yes"),
        ("Yes, the hypothesis follows from the premises.", "yes"),
        ("1", "yes"),
        ("LABEL_1", "yes"),
        ("label_0", "no"),
        ("LABEL_10", None),
        ("Premise 2 blocks it. So: <answer>false</answer>.", "no"),
        ("Answer: true (false)", None),
        ("Answer: true if Alice is tall", None),
        ("0.0", "no"),
        ("TRUE", "yes"),
        ("Answer: False.", "no"),
        ("unentailed", None),
        ("not not entailed", None),
        ("entailed or not entailed", None),
        ("Answer: yes, it is not entailed.", None),
        ("Answer: no, the hypothesis follows.", None),
        ("Answer: true or false", None),
        ("Answer: true, false", None),
        ("Answer: 0.73", None),
        ("Answer: 10", None),
        ("Answer:\n1. Take the first premise.", None),
        ("1. Alice is tall.", None),
        ("No premise mentions Alice.", None),
        ("No one knows.", None),
        ("Answer: no idea", None),
        ("Nothing follows. I know, eyes open.", None),
        ("We must check whether the hypothesis follows.", None),
        ("It is false that the hypothesis follows.", None),
        ("Alice is tall, so it follows that Alice is lucky.", None),
        ("The hypothesis follows only if Alice is tall.", None),
        ("", None),
    ],
)
def test_other_words_for_yes_and_no_are_read_whole(completion, answer):
    assert credited(completion) == [answer] * bool(answer)


@pytest.mark.parametrize(
    ("completion", "answer"),
    [
        ("It is contradicted.", "contradicted"),
        ("The premises are inconsistent.", "inconsistent"),
        ("neutral", "undetermined"),
        ("Answer: entailed, though it could be a contradiction", None),
        ("Answer: not entailed", None),
        ("Answer: consistent", None),
        ("Inconsistent premises entail everything.", None),
        ("entailed, contradicted, undetermined, inconsistent", None),
        ("Answer: yes", None),
    ],
)
def test_verdicts_are_read_whole(completion, answer):
    assert credited(completion, VERDICTS) == [answer] * bool(answer)


def test_the_strict_reader_takes_each_verdict_only_for_itself():
    for said in [*VERDICTS, "yes", "not entailed", "neutral"]:
        assert credited(f"Answer: {said}", VERDICTS, strict=True) == [said] * (said in VERDICTS)


@pytest.mark.parametrize("task", ["entailment", "verdict", "certificate"])
def test_no_part_of_an_echoed_prompt_earns_credit(task):
    for row in itertools.islice(logicgen.stream(format="prompts", task=task), 1):
        prompt = row.pop("prompt")
        cuts = [
            at for at in range(prompt.index("Hypothesis:"), len(prompt)) if prompt[at] in ' .,"'
        ]
        echoes = [prompt[:cut] for cut in cuts] + prompt.splitlines()
        columns = {name: [value] * len(echoes) for name, value in row.items()}
        assert not any(logicgen.reward(echoes, **columns))
        answered = f"{prompt}\nAnswer: {row['answer']}"
        assert logicgen.reward([answered], **{name: [row[name]] for name in row}) == [1]


PIECES = (
    "yes|no|not |entailed|Answer:|answer is| or |\n|. |, | |**|\\boxed{|}|<think>|</think>|1|0|"
    "premises |countermodel |Alice is tall|; |if |<answer>|</answer>|?|\"|'|Therefore|¬|true|-"
)
soup = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=14).map("".join)
PROBLEM = {
    "premise_clauses": [[1, 2]],
    "hypothesis_clause": [1],
    "phrases": [["Alice is tall", "Alice is not tall"], ["p2", "¬p2"]],
}


@settings(max_examples=80)
@given(soup, soup)
def test_no_completion_raises_or_earns_credit_for_two_answers(completion, prompt):
    assert len(credited(completion, prompts=prompt)) <= 1
    assert len(credited(completion, VERDICTS)) <= 1
    assert credited(completion, ["premises 1"], **PROBLEM) in ([], ["premises 1"])


@settings(max_examples=80)
@given(soup, st.sampled_from(YES_OR_NO))
def test_a_clear_last_line_decides_whatever_the_reasoning_was(reasoning, answer):
    assert credited(f"<think>{reasoning}</think>\nAnswer: {answer}") == [answer]
    reasoning = reasoning.replace("<think>", "")
    assert credited(f"{reasoning}\nThat is all.\nAnswer: {answer}") == [answer]


def test_a_long_completion_is_read_to_its_end():
    # A pattern that took quadratic time would never get through these.
    for piece in [*PIECES.split("|"), "the answer is x ", "\u0301\u0316", "a"]:
        filler = piece * (20_000 // len(piece))
        assert credited(f"{filler}</think>Answer: no", ["no"]) == ["no"]
        assert credited(f"Answer: countermodel {filler} hm", ["premises 1"], **PROBLEM) == []


def test_reward_takes_a_datasets_labels_and_ignores_other_keywords():
    rewards = logicgen.reward(completions=["yes", "yes"], label=[1, 0], trainer_state=object())
    assert rewards == [1.0, 0.0]
    assert {type(reward) for reward in rewards} == {float}
    assert logicgen.reward(["yes"] * 2, label=list(np.arange(2)), task=["logic"] * 2) == [0.0, 1.0]


@pytest.mark.parametrize(
    ("completions", "columns", "message"),
    [
        (["yes"], {}, "needs the column answer"),
        ("yes", {"answer": ["yes"]}, "list of completions"),
        (["yes"] * 3, {"answer": "yes"}, "list of answer"),
        (["yes"], {"answer": ["yes", "no"]}, "1 completions but 2 values"),
        (["yes"], {"answer": ["maybe"]}, "belongs to no installed task"),
        (["entailed"], {"label": [1], "task": "verdict"}, "none of those of the task verdict"),
        (["yes"], {"answer": ["yes"], "strict": "no"}, "strict is 'no'"),
        (["yes"], {"label": [5]}, "0 or 1"),
        (["yes"], {"answer": ["premises 1"]}, "needs the column premise_clauses"),
    ],
)
def test_wrong_columns_are_refused_and_not_scored_zero(completions, columns, message):
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.reward(completions, **columns)
