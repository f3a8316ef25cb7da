"""`logicgen solve`."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ..errors import UsageError
from .common import emit, json_option

if TYPE_CHECKING:
    from ..explanations.trace import ReasoningName
    from ..logic.solve import Solution

_CERTIFICATE = ("verdict", "core", "proof", "individuals", "countermodel_atoms", "caveats")
_SECONDS_TO_EXPLAIN = 10


@click.command("solve")
@click.argument("file")
@click.option("--domain", metavar="NAME|FILE.toml", help="Read sentences in this domain's words.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=f"The longest run. Without it, the explanation gets {_SECONDS_TO_EXPLAIN} seconds.",
)
@click.option(
    "--reasoning",
    type=click.Choice(["search", "certificate"]),
    default="search",
    show_default=True,
    help="Explain by a search that finds the verdict, or by the certificate alone.",
)
@json_option
def command(
    file: str, domain: str | None, timeout: float | None, reasoning: "ReasoningName", as_json: bool
) -> None:
    """Decide whether the last line of FILE follows from the others, and explain why.

    Each line is a formula, such as `forall x (baker(x) -> tall(x))`, or with --domain a sentence,
    as `logicgen preview --strategy rules` prints them. # starts a comment. FILE may be - for
    standard input. A FILE that ends in .p is read as TPTP's FOF.
    """
    from ..explanations.trace import worked
    from ..logic.glucose import Deadline
    from ..logic.solve import solve_formulas, start_clock
    from ..problem import Problem
    from ..text_files import decode_text, read_text
    from ..wording.formulas.problem_file import read_problem
    from ..wording.formulas.wording import load_domain
    from ..words import Words, domain_words

    vocabulary = None if domain is None else load_domain(domain)
    if file == "-":
        file = "Standard input"
        content = decode_text(sys.stdin.buffer.read(), file)
    else:
        content = read_text(file)
    deadline = start_clock(timeout)
    texts, formulas, vocabulary = read_problem(content, file, vocabulary, deadline.watch)
    solution = solve_formulas(formulas, deadline)
    words = domain_words(vocabulary) if vocabulary else Words()
    problem = Problem(tuple(formulas[:-1]), formulas[-1], tuple(texts[:-1]), texts[-1], words)
    problem, task = problem.answered(solution), "three-way"
    if solution.caveats:  # Only whether the hypothesis follows is sure to be known.
        problem, task = replace(problem, verdict=None), "entailment"
    deadline = deadline if timeout else Deadline(_SECONDS_TO_EXPLAIN, time.monotonic())
    try:
        explanation = worked(problem, task, reasoning, deadline=deadline).text
    except (UsageError, TimeoutError) as error:
        is_late = isinstance(error, TimeoutError)
        cause = f"It was not ready in {deadline.seconds:g} s. Pass a longer --timeout."
        log, explanation = logging.getLogger("logicgen"), None
        log.warning("The verdict comes with no explanation. %s", cause if is_late else error)
    result = {
        "premise_formulas": list(map(str, formulas[:-1])),
        "hypothesis_formula": str(formulas[-1]),
        "label": int(solution.entailed),
        **{name: getattr(solution, name) for name in _CERTIFICATE},
        "explanation": explanation,
    }
    summary = "\n".join(_summary(solution, texts))
    if vocabulary:  # Words such as "or" and "unless" are read by convention.
        read = (f"{number:3}. {formula}" for number, formula in enumerate(formulas[:-1], 1))
        summary = "\n".join([summary, "Read as:", *read, f"  Hypothesis: {formulas[-1]}"])
    emit(as_json, result, f"{summary}\n\n{explanation}" if explanation else summary)


def _summary(solution: "Solution", texts: Sequence[str]) -> Iterator[str]:
    yield f"Verdict: {solution.verdict}"
    yield from solution.caveats
    if not solution.entailed:
        yield f"Countermodel, with just the individuals {', '.join(solution.individuals)}:"
        yield from (f"  {atom}" for atom in solution.countermodel_atoms)
        yield f"  Every {'other ' * bool(solution.countermodel_atoms)}atom is false."
    elif solution.core:
        yield "Minimal core:" if solution.core_is_minimal else "Premises that suffice:"
        yield from (f"{number + 1:3}. {texts[number]}" for number in solution.core)
    else:
        yield "Minimal core: no premise is needed."
