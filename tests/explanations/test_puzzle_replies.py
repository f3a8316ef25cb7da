import random
import re

import pytest

from logicgen.errors import UsageError
from logicgen.explanations.puzzles import is_tellable, puzzle_reply
from logicgen.explanations.trace import ExplanationTooLongError
from logicgen.logic.puzzles.solve import solve_puzzle
from logicgen.puzzle import Puzzle
from logicgen.rows.puzzle_checks import solutions

FACT = re.compile(r"(.+?) (?:is|are) (a kn\w+|kn\w+|true|false|(?:not )?at \d(?:(?:,| or) \d)*)")
RULES = ["{Al, Bo, Cy, Di} = 1..4", "{tea, milk, gin, rum} = 1..4"]
NAMES = re.findall("[A-Za-z]+", " ".join(RULES))
CLUES = ["{} < {}", "{} ≠ {}", "next({}, {})", "¬between({}, {}, {})", "{} = {} ⊕ {} + 1 = {}"]


def puzzle_of(formulas):
    (solution,), decisions = solve_puzzle(formulas)
    return Puzzle(formulas, formulas, "", solution=solution, decisions=decisions)


def grid(rng):
    formulas = list(RULES)
    while True:
        clue = rng.choice(CLUES).format(*rng.sample(NAMES, 4))
        count = len(solve_puzzle([*formulas, clue])[0])
        formulas += [clue] * (count > 0)
        if count == 1:
            return puzzle_of(formulas)


def stated(text):
    """The formula for facts such as "Al and Bo are knights, and Cy is at 1 or 2"."""
    parts = []
    for names, state in FACT.findall(text):
        for name in re.findall(r"\b(?!and\b)\w+", names):
            said = " ∨ ".join(f"{name} = {number}" for number in re.findall(r"\d", state)) or name
            parts.append(f"¬({said})" if re.search("knave|false|not", state) else f"({said})")
    return f"({' ∧ '.join(parts)})"


def follow(puzzle):
    """Check each line with the checker's solver, and return the kinds of line that were met."""
    rules = [formula for formula in puzzle.formulas if formula.startswith("{")]
    known, cases, kinds, is_over = [], [], set(), False

    def follows(given, formula):
        return not solutions([*rules, *given, *([f"¬{formula}"] if formula else [])], 1)

    for line in puzzle_reply(puzzle).splitlines():
        if step := re.fullmatch(
            r"(?:Since (.+), p|P)remise (\d+) (?:means that (.+)|cannot hold)\.", line
        ):
            given = [stated(step[1])] if step[1] else []
            result = step[3] and stated(step[3])
            assert all(follows(known, each) for each in given), line
            assert follows([*given, puzzle.formulas[int(step[2]) - 1]], result), line
            kind, known, is_over = "premise", [*known, result] if result else known, not result
        elif step := re.search(r"only (?P<x>\w+) can still be at (?P<n>\d)", line) or re.search(
            r"leave only (?P<n>\d) for (?P<x>\w+)", line
        ):
            result = f"({step['x']} = {step['n']})"
            assert follows(known, result), line
            kind, known = "list", [*known, result]
        elif "against premise" in line:
            assert follows(known, None), line
            kind, is_over = "clash", True
        elif step := re.match(r"Case \d+(?:, within case \d+)?: suppose that (.+)", line):
            cases.append((known, supposed := stated(step[1])))
            kind, known = "case", [*known, supposed]
        elif step := re.search(r"(?:impossible, and(?: in case \d+)?|suppose that) (.+)", line):
            assert is_over, line
            (known, supposed), other = cases.pop(), stated(step[1])
            assert follows([*known, f"¬{supposed}"], other), line
            kind, known, is_over = line.split()[0] + " back", [*known, other], False
        elif step := re.search(r"every premise holds: ([^.]+)", line):
            assert follows(known, stated(step[1])) and follows(puzzle.formulas, stated(step[1]))
            kind, is_over = "solution", True
        else:
            assert line.startswith(("No case is left", "Whenever")), line
            continue
        kinds.add(kind)
    assert is_over and not cases and "solution" in kinds
    return kinds


@pytest.fixture(scope="module")
def knights(built):
    dataset = built("knights", people="3-12", width="1-8", train=150, validation=10, test=10)
    return [Puzzle.from_row(row) for row in dataset.read("test").to_pylist()]


def test_each_line_about_knights_follows_and_every_case_is_closed(knights):
    kinds = set().union(*(follow(puzzle) for puzzle in knights if puzzle.decisions < 12))
    assert kinds == {"premise", "case", "So back", "Case back", "solution"}


def test_each_line_about_a_grid_follows_and_every_case_is_closed():
    rng = random.Random(0)
    kinds = set().union(*(follow(grid(rng)) for _ in range(20)))
    assert kinds == {"premise", "list", "clash", "case", "So back", "Case back", "solution"}


def test_the_first_case_is_the_same_whatever_the_solution():
    replies = [puzzle_reply(puzzle_of([f"{s}A ∨ {s}B", "A ↔ B"])) for s in ("", "¬")]
    assert {reply.splitlines()[0] for reply in replies} == {"Case 1: suppose that A is false."}
    assert "So case 1 is impossible" in replies[0] and "No case is left" in replies[1]


def test_a_part_of_a_large_formula_is_quoted():
    pairs = [f"(p{n} ∧ q{n})" for n in range(5)]
    reply = puzzle_reply(puzzle_of([" ∧ ".join(pairs)]))
    assert '"p4 ∧ q4"' in reply


def test_a_search_that_is_too_long_is_not_told(built):
    dataset = built("knights", train=2, validation=0, test=0, people=40, width=7)
    puzzle = Puzzle.from_row(dataset.read("train").to_pylist()[0])
    assert not is_tellable(puzzle)
    with pytest.raises(ExplanationTooLongError, match="--reasoning none"):
        puzzle_reply(puzzle)


def test_a_wrong_solution_is_never_told():
    with pytest.raises(UsageError, match="does not hold"):
        puzzle_reply(Puzzle(["", ""], ["A", "¬B"], "", solution=["B"]))
