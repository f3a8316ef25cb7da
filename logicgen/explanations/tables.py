"""The entry points of the tasks that do not yet take a `Problem`."""

from ..problem import Problem
from ..rows.row_type import rows_of
from .trace import worked


def explain_table(table, wording, reasoning, task):
    for row in rows_of([table]):
        yield row, worked(Problem.from_row(row, wording), task, reasoning or "search").text


def explain_with_certificate(row, wording, *, reasoning=None, task="entailment"):
    problem = Problem.from_row(row, wording)
    text, core, model = worked(problem, task, reasoning or "search")
    if model is None:
        return text, {} if core is None else {"core": list(core)}
    if "premise_clauses" in row:
        true = {atom.name for atom in model.atoms}
        atoms = [int(name[1:]) * (1 if name in true else -1) for name, _ in problem.symbols]
        return text, {"countermodel": atoms}
    atoms = list(map(str, sorted(model.atoms)))
    return text, {"individuals": list(model.individuals), "countermodel_atoms": atoms}
