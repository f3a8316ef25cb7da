"""`logicgen solve`."""

import logging
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from ..errors import UsageError
from .common import emit, json_option

if TYPE_CHECKING:
    from ..explanations.trace import ReasoningName
    from ..logic.solve import Solution

_CERTIFICATE = ("verdict", "core", "proof", "individuals", "countermodel_atoms")


@click.command("solve")
@click.argument("file")
@click.option("--domain", metavar="NAME|FILE.toml", help="Read sentences in this domain's words.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The longest search for the verdict, and again for its explanation.",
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
    standard input.
    """
    from ..explanations.trace import worked
    from ..logic.solve import solve_formulas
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
    texts, formulas, vocabulary = read_problem(content, file, vocabulary)
    solution = solve_formulas(formulas, timeout)
    words = domain_words(vocabulary) if vocabulary else Words()
    problem = Problem(tuple(formulas[:-1]), formulas[-1], tuple(texts[:-1]), texts[-1], words)
    problem = problem.answered(solution)
    try:
        explanation = worked(problem, "three-way", reasoning, timeout=timeout).text
    except (UsageError, TimeoutError) as error:
        logging.getLogger("logicgen").warning("The verdict comes with no explanation. %s", error)
        explanation = None
    result = {
        "premise_formulas": list(map(str, formulas[:-1])),
        "hypothesis_formula": str(formulas[-1]),
        "label": int(solution.entailed),
        **{name: getattr(solution, name) for name in _CERTIFICATE},
        "explanation": explanation,
    }
    summary = "\n".join(_summary(solution, texts))
    emit(as_json, result, f"{summary}\n\n{explanation}" if explanation else summary)


def _summary(solution: "Solution", texts: Sequence[str]) -> Iterator[str]:
    yield f"Verdict: {solution.verdict}"
    if not solution.entailed:
        yield f"Countermodel, with just the individuals {', '.join(solution.individuals)}:"
        yield from (f"  {atom}" for atom in solution.countermodel_atoms)
        yield f"  Every {'other ' * bool(solution.countermodel_atoms)}atom is false."
    elif solution.core:
        yield "Minimal core:"
        yield from (f"{number + 1:3}. {texts[number]}" for number in solution.core)
    else:
        yield "Minimal core: no premise is needed."
