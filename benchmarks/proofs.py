"""CPU time of `logicgen.check_proof`, for replies of growing length up to the limit.

python benchmarks/proofs.py

A row's growth is its time for each character at the limit, over that at an eighth of the limit.
It is 1 if time is in proportion to length, and 8 if it grows with the square.
"""

import functools
import itertools
import sys
import time
from collections.abc import Callable

import logicgen
from logicgen.logic.formulas.syntax import _parse, parse_formula
from logicgen.problem import Problem
from logicgen.tasks.proof import MOST_CHARACTERS
from logicgen.wording.formulas.sentence_parser import _readings
from logicgen.wording.formulas.wording import load_domain
from logicgen.wording.packs import load_wording
from logicgen.words import PackWords, Words, domain_words

MOST_GROWTH = 2.5
_SHORTEST_TIME = 0.05


def record_of(words: Words, *formulas: str) -> dict[str, str]:
    """The record of a problem with two premises and a hypothesis."""
    first, second, hypothesis = map(parse_formula, formulas)
    problem = Problem((first, second), hypothesis, formulas[:2], formulas[2], words, core=(0, 1))
    return {"problem": problem.to_json()}


_CLAUSES = record_of(PackWords.of(load_wording("varied-2", None, 25, 3)), "p1", "¬p1 ∨ p2", "p2")
_FORMULAS = record_of(
    domain_words(load_domain("machines")),
    *("busy(castor)", "∀x ∀y (busy(x) → monitors(x, y))", "monitors(castor, rigel)"),
)


def steps(first: str, later: Callable[[int], str]) -> Callable[[int], str]:
    def reply(length: int) -> str:
        lines, total = [f"1. {first}"], 0
        while (total := total + len(lines[-1]) + 1) < length:
            lines.append(f"{len(lines) + 1}. {later(len(lines))}")
        return "\n".join(lines[:-1])

    return reply


def line(piece: str, end: str = "") -> Callable[[int], str]:
    return lambda length: "1. " + piece * ((length - 3 - len(end)) // len(piece)) + end


REPLIES = {
    "short steps": (_CLAUSES, steps("A1 (P1)", lambda n: f"A1 ({n})")),
    "sentences": (
        _FORMULAS,
        steps("Castor is busy (P1)", lambda n: f"Castor monitors w{n % 99} (premise 2, step 1)"),
    ),
    "open suppositions": (
        _CLAUSES,
        steps("Suppose A1", lambda n: f"A1 ({n - 1}, {n})" if n % 2 == 0 else "Suppose A1"),
    ),
    "wide instances": (
        _FORMULAS,
        steps(
            "∀x ∀y ∀z ∀u (busy(x) → monitors(x, y) ∨ monitors(z, u)) (P2)",
            lambda _: "busy(a) → monitors(a, b) ∨ monitors(c, d) (1)",
        ),
    ),
    "steps with remarks": (
        _FORMULAS,
        steps(
            "Castor is busy (P1)",
            lambda n: f"Castor is busy: {f'w{n} is busy or it is metered by P1, ' * 8}(step 1)",
        ),
    ),
    "one endless sentence": (_FORMULAS, line("Castor is busy or it is busy, by ", "(step 1)")),
    "one endless clause": (_CLAUSES, line("Alice is honest or curious, by ", "(step 1)")),
    "quantified phrases": (
        _FORMULAS,
        steps("Let c be any server", lambda n: f"Let w{n % 99} be a server that monitors a server"),
    ),
    "endless phrases": (_FORMULAS, line("some server monitors a server that ", "(step 1)")),
    "endless introduction": (_FORMULAS, line("let c be an arbitrary server such that ")),
    "brackets": (_FORMULAS, line("( (premise ")),
    "citations": (_CLAUSES, line("A1 by step 1, ")),
    "answers": (_CLAUSES, lambda length: "Answer: countermodel A1; " * (length // 25)),
}


def seconds(run: Callable[[], object]) -> float:
    """With cold caches of formulas and sentences, as a new reply finds them."""
    start, runs = time.process_time(), 0
    while time.process_time() - start < _SHORTEST_TIME:
        _parse.cache_clear()
        _readings.cache_clear()
        run()
        runs += 1
    return (time.process_time() - start) / runs


def own_replies() -> None:
    records = list(itertools.islice(logicgen.stream("rules", format="prompts", task="proof"), 90))
    chats = logicgen.stream("rules", format="chat", task="proof", reasoning="certificate")
    replies = [chat["messages"][-1]["content"] for chat in itertools.islice(chats, 90)]
    pairs = [pair for pair in zip(replies, records, strict=True) if pair[0].endswith("entailed")]
    taken = seconds(lambda: list(itertools.starmap(logicgen.check_proof, pairs))) / len(pairs)
    length = sum(len(reply) for reply, _ in pairs) / len(pairs)
    print(f"{len(pairs)} own proofs of rules: {length:.0f} characters, {1000 * taken:.1f} ms each")


def main() -> None:
    lengths, worst = [MOST_CHARACTERS // 8, MOST_CHARACTERS], 0.0
    print(f"{'reply':22}{lengths[0]:>9,}{lengths[1]:>9,}  growth  verdict")
    for name, (problem, reply) in REPLIES.items():
        checks = [functools.partial(logicgen.check_proof, reply(n), problem) for n in lengths]
        reason = checks[0]().reason
        short, long = map(seconds, checks)
        worst = max(worst, growth := long / short / 8)
        print(f"{name:22}{short:8.2f}s{long:8.2f}s{growth:8.1f}  {reason[:50]}")
    own_replies()
    if worst > MOST_GROWTH:
        sys.exit(f"The growth is {worst:.1f}, which is above {MOST_GROWTH}.")


if __name__ == "__main__":
    main()
