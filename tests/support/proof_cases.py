"""Small problems for the proof task, as records that `check_proof` takes."""

from logicgen.logic.formulas.syntax import parse_formula
from logicgen.problem import Problem
from logicgen.wording.formulas.wording import load_domain
from logicgen.wording.packs import load_wording
from logicgen.words import PackWords, Words, clause_formula, domain_words


def of_formulas(*formulas, core=None, domain=None):
    """The last formula is the hypothesis. The core is every premise, unless it is given."""
    words = domain_words(load_domain(domain)) if domain else Words()
    return _record(list(map(parse_formula, formulas)), words, core)


def of_clauses(*clauses, core=None, pack="varied-2"):
    """Atoms 1 to 4 say that Alice is honest, curious, polite and punctual."""
    words = PackWords.of(load_wording(pack, None, 25, 3))
    return _record(list(map(clause_formula, clauses)), words, core)


def _record(formulas, words, core):
    *premises, hypothesis = formulas
    core = tuple(range(len(premises)) if core is None else core)
    sentences = tuple(map(str, premises))
    problem = Problem(tuple(premises), hypothesis, sentences, str(hypothesis), words, core=core)
    return {"problem": problem.to_json()}


def numbered(steps):
    """A reply, from steps with " / " between them."""
    lines = [f"{number}. {step}" for number, step in enumerate(steps.split(" / "), 1)]
    return "\n".join([*lines, "Answer: entailed"])
