"""Small problems for the proof task, as records that `check_proof` takes."""

from logicgen.proofs.problem import fields_of
from logicgen.wording.formulas.wording import FormulaWording, load_formula_wording
from logicgen.wording.packs import load_wording


def of_formulas(*formulas, core=None, domain=None):
    """The last formula is the hypothesis. The core is every premise, unless it is given."""
    wording = (
        load_formula_wording("english", [domain]) if domain else FormulaWording("symbolic", ())
    )
    row = {"premise_formulas": formulas[:-1], "hypothesis_formula": formulas[-1], "domain": domain}
    return fields_of(row | {"core": [*range(len(formulas) - 1)] if core is None else core}, wording)


def of_clauses(*clauses, core=None, pack="varied-2"):
    """Atoms 1 to 4 say that Alice is tall, honest, curious and musical."""
    row = {"premise_clauses": clauses[:-1], "hypothesis_clause": clauses[-1]}
    row["core"] = [*range(len(clauses) - 1)] if core is None else core
    return fields_of(row, load_wording(pack, None, 25, 3))


def numbered(steps):
    """A reply, from steps with " / " between them."""
    lines = [f"{number}. {step}" for number, step in enumerate(steps.split(" / "), 1)]
    return "\n".join([*lines, "Answer: entailed"])
