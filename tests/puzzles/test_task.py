"""Grading answers to puzzles."""

import pytest

import logicgen

KNIGHTS = {"answer": "Ada, Mary Jo, Zoë", "names": "Ada, Ben, Cy, Dev, Mary Jo, Mary, Zoë"}
GRID = {"answer": "1: Bo, ice tea; 2: O'Neil, fish and chips; 10: Cy, milk"}


def reward(text, record, **rules):
    columns = {name: [value] for name, value in record.items()}
    return logicgen.reward([text], task="puzzle", **columns, **rules)[0]


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (KNIGHTS, "Ben lies.\nAnswer: Ada, Mary Jo, Zoë"),
        (KNIGHTS, "**Answer:** ZOË, ada, and mary jo."),
        (KNIGHTS, "Answer:\n- Zoë\n- Mary Jo\n- Ada"),
        (KNIGHTS, "Answer:\n1. Zoë\n2. Mary Jo\n3. Ada"),
        (KNIGHTS, r"\boxed{\text{Mary Jo Ada Zoë}}"),
        (KNIGHTS, "Answer: Ben. No, wait.\nAnswer: Ada; Zoë; Mary Jo"),
        (KNIGHTS | {"answer": "none"}, "Answer: None."),
        (KNIGHTS | {"answer": "none"}, "Answer: no one"),
        (GRID, "Answer: 10: MILK and cy; 2: Fish and Chips, O’Neil; 1: ice tea, bo"),
        (
            GRID,
            "Answer: House 1: Bo, ice tea. House 2: O'Neil, fish and chips. House 10: Cy, milk.",
        ),
        (
            GRID,
            "Answer:\n| 1 | Bo | ice tea |\n| 2 | O'Neil | fish and chips |\n| 10 | Cy | milk |",
        ),
        (GRID, "Answer: Bo = 1, ice_tea=1, O'Neil = 2, fish and chips = 2, Cy = 10, milk = 10"),
        (GRID, "Answer:\n1. 1 → Bo, ice tea\n2. 2 → O'Neil, fish and chips\n10. 10 → Cy, milk"),
        (
            GRID,
            r"\boxed{\begin{aligned} &1: \text{Bo, ice tea} \\[2pt] "
            r"&2: \text{O'Neil, fish and chips} \quad 10: \text{Cy, milk} \end{aligned}}",
        ),
    ],
)
def test_the_whole_solution_counts_in_any_order_and_case(record, text):
    assert reward(text, record, strict=True) == reward(text, record, partial=True) == 1


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (KNIGHTS, f"Answer: {KNIGHTS['names']}"),
        (KNIGHTS, "Answer: none"),
        (KNIGHTS, "Answer: I give up."),
        (KNIGHTS, "Answer:"),
        (KNIGHTS, "Answer: 3"),
        (KNIGHTS, "Answer: Ada, Mary Jo or Zoë"),
        (KNIGHTS, "Answer: Ada, Mary Jo, Zoë or Ben, Cy"),
        (KNIGHTS, "Answer: Ada; Ada, Mary Jo; Ada, Mary Jo, Zoë"),
        (KNIGHTS, "Answer: Ben, Answer: Ada, Mary Jo, Zoë"),
        (KNIGHTS, "Answer: Ada, Mary Jo and Zoë are knaves"),
        (KNIGHTS, "Answer: not Ada, Mary Jo, Zoë"),
        (KNIGHTS, "Answer: Ada, Mary Jo, ¬Zoë"),
        (KNIGHTS, "Answer: Ada, Mary Jo ∨ Zoë"),
        (KNIGHTS, "Answer: Ada, Mary Jo, Zoë, Stranger"),
        (KNIGHTS, "<think>Answer: Ada, Mary Jo, Zoë"),
        (KNIGHTS | {"answer": "none"}, ""),
        (KNIGHTS | {"answer": "none"}, "Answer: none of this makes sense"),
        (GRID, "Answer: Bo, ice tea, O'Neil, fish and chips, Cy, milk"),
        (GRID, "Answer: 1: Bo, ice tea, O'Neil, fish and chips, Cy, milk"),
        (GRID, f"Answer: 1: Cy, milk; {GRID['answer']}"),
        (GRID, "Answer: 2 or 1: Bo, ice tea; 2: O'Neil, fish and chips; 10: Cy, milk"),
        *(
            (GRID, f"Answer: {hedge}{GRID['answer']}")
            for hedge in ("2/", "2, ", "≠", "except ", "likely ")
        ),
        (GRID, "Answer: Bo != 1, ice tea = 1; 2: O'Neil, fish and chips; 10: Cy, milk"),
        (GRID, "Answer: " + "9" * 5000 + " and" * 50_000),
    ],
    ids=lambda value: ascii(value)[:50] if isinstance(value, str) else "",
)
def test_lazy_answers_earn_nothing_even_with_partial_credit(record, text):
    assert reward(text, record) == reward(text, record, partial=True) == 0


def test_a_near_miss_earns_only_partial_credit():
    near = "Answer: 1: Bo, milk; 2: O'Neil, fish and chips; 10: Cy, ice tea"
    assert (reward(near, GRID), reward(near, GRID, partial=True)) == (0, 0.25)
    near = "Answer: Ada, Mary Jo"
    assert (reward(near, KNIGHTS), reward(near, KNIGHTS, partial=True)) == (0, pytest.approx(1 / 3))


def test_a_datasets_own_columns_are_enough_for_the_reward(small_knights):
    columns = small_knights.read("test").to_pydict()
    assert set(logicgen.reward([f"Answer: {a.upper()}" for a in columns["answer"]], **columns)) == {
        1
    }
    with pytest.raises(logicgen.UsageError, match="is text"):
        logicgen.reward(["Answer: Ada"], task="puzzle", answer=[None])
