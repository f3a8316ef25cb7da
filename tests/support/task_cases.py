"""Records for the tasks, and Z3's judgement of their formulas."""

import itertools

from formula_cases import z3_verdict

import logicgen
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tree import ATOM, is_quantified
from logicgen.problem import Problem
from logicgen.tasks import Reply, Rules, make_task, pose_rows
from logicgen.wording.formulas.wording import load_domain
from logicgen.words import Words, domain_words


def posed(name, dataset, most):
    """The first problems of the test split that the task asks, each with its question."""
    pairs = pose_rows(make_task(name), dataset.read("test"), dataset.manifest.wording)
    return list(itertools.islice((pair for pair in pairs if pair[1]), most))


def problem_of(*texts, domain=None):
    """The premises and then the hypothesis, in a built-in domain's words or else in symbols."""
    words = domain_words(load_domain(domain)) if domain else Words()
    *premises, hypothesis = map(parse_formula, texts)
    return Problem(tuple(premises), hypothesis, tuple(texts[:-1]), texts[-1], words)


def credit(record, answer):
    """What the answer earns, or None if it is unreadable."""
    mark = make_task(record["task"]).grade(Reply(f"Answer: {answer}"), record, Rules(strict=True))
    return mark and mark.credit


def rewards(records, replies):
    columns = {name: [record[name] for record in records] for name in records[0]}
    return logicgen.reward(replies, strict=True, **columns)


def tree_of(formula):
    """The formula as `formula_cases` writes it."""
    if formula.operator == ATOM:
        return (formula.name, *formula.terms)
    if is_quantified(formula):
        return formula.operator, formula.name, tree_of(formula.parts[0])
    if not formula.parts:
        return (str(formula),)
    return (formula.operator, *map(tree_of, formula.parts))


def z3_can_hold(formulas):
    verdict = z3_verdict([*map(tree_of, formulas), ("⊤",)])
    assert verdict, "Z3 gave up"
    return verdict != "inconsistent"
