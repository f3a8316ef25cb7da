"""Small datasets in other people's form, for the audit's tests."""

import json
import random

import pyarrow as pa

from logicgen.shortcuts.inputs.rows import read_problems


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def row(premises, hypothesis, label, **more):
    return {"premise_clauses": premises, "hypothesis_clause": hypothesis, "label": label, **more}


def formula_row(premises, hypothesis, label, /, **more):
    return {"premise_formulas": premises, "hypothesis_formula": hypothesis, "label": label, **more}


def read_clauses(problems):
    """What the audit makes of these (premises, hypothesis) pairs."""
    clause = pa.list_(pa.int32())
    schema = pa.schema({"premise_clauses": pa.list_(clause), "hypothesis_clause": clause})
    return read_problems(pa.Table.from_pylist([row(*each, 0) for each in problems], schema))


def read_formulas(problems):
    """The same, for lists of formulas that end with the hypothesis."""
    rows = [formula_row(premises, hypothesis, 0) for *premises, hypothesis in problems]
    return read_problems(pa.Table.from_pylist(rows))


def switch(rng, label, length=5):
    """Two rings of rules and a fact in one of them: entailed if the hypothesis is in that one.

    Nothing within a few steps of any atom tells the labels apart, and no literal is pure.
    Some atoms have synonyms, so that shapes seldom recur.
    """
    atoms = rng.sample(range(1, 200), 8 * length)
    rings = atoms[: 2 * length], atoms[2 * length : 4 * length]
    premises = [[-ring[i - 1], ring[i]] for ring in rings for i in range(2 * length)]
    for atom, synonym in zip(atoms, atoms[4 * length :], strict=False):
        premises += [[-atom, synonym], [-synonym, atom]] * rng.randrange(2)
    premises.append([rings[0][0]])
    rng.shuffle(premises)
    return row(premises, [rings[1 - label][length]], label)


def switches(count, seed=0, plant=lambda row, rng: row):
    rng = random.Random(seed)
    return [plant(switch(rng, number % 2, length=8), rng) for number in range(count)]


def write_splits(folder, **splits):
    for name, rows in splits.items():
        write_lines(folder / f"{name}.jsonl", rows)
    return folder
