"""How often the set that `retrieve` returns really entails the hypothesis, and how large it is.

    python benchmarks/retrieval.py CHECKPOINT DIR [QUERIES]

Each file holds test premises that are all true in one random world, so it is consistent. A query
is a test hypothesis that is no tautology. Truth tables, which share no code with the solver in
`retrieve`, judge every answer. They are also the reference, `exact`, which drops premises, longest
first, for as long as the rest entail the hypothesis. The last column counts the queries in which
the model accepted a set that the solver refuted.
"""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from logicgen.baselines import retrieve
from logicgen.baselines.models.truth_table import exact_entails

import logicgen

FILE_SIZES, MAX_SIZES, QUERIES_A_FILE = (10, 30, 100), (2, 3, 5), 10

Sentences = dict[str, list[int]]


def exact_set(knowledge: Sentences, hypothesis: list[int]) -> list[str]:
    if not exact_entails(knowledge.values(), hypothesis):
        return []
    kept = dict(knowledge)
    for text in sorted(knowledge, key=lambda text: -len(set(knowledge[text]))):
        clause = kept.pop(text)
        if not exact_entails(kept.values(), hypothesis):
            kept[text] = clause
    return list(kept)


def informative(sentences: Sentences) -> Sentences:
    return {text: clause for text, clause in sentences.items() if not exact_entails([], clause)}


def main(checkpoint: str, source: str, queries: str = "200") -> None:
    dataset, rng = logicgen.open_dataset(source), random.Random(0)
    rows = dataset.read("test").slice(0, 2000).to_pylist()
    pairs = (zip(row["premises"], row["premise_clauses"], strict=True) for row in rows)
    premises = informative({text: clause for some in pairs for text, clause in some})
    # With repeats, so that short sentences are as common as they are in the data.
    drawn = [text for row in rows for text in row["premises"] if text in premises]
    hypotheses = [(row["hypothesis"], row["hypothesis_clause"]) for row in rows]
    hypotheses = [pair for pair in hypotheses if not exact_entails([], pair[1])]

    columns = ["sets", "unchecked", "that do entail", "of entailed, found", "mean size", "refuted"]
    print("| sentences | method |", " | ".join(columns), "|")
    print("| ---: | --- |" + " ---: |" * len(columns))
    for size in FILE_SIZES:
        answers, unchecked, refuted = defaultdict(list), Counter[str](), Counter[str]()
        for _ in range(int(queries) // QUERIES_A_FILE):
            atoms = range(1, len(dataset.manifest.vocabulary) + 1)
            world = {rng.choice((atom, -atom)) for atom in atoms}
            true = (t for t in rng.sample(drawn, 20 * size) if world.intersection(premises[t]))
            knowledge = {text: premises[text] for text in list(dict.fromkeys(true))[:size]}
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "premises.txt")
                file.write_text("\n".join(knowledge), encoding="utf-8")
                for text, clause in rng.sample(hypotheses, QUERIES_A_FILE):
                    sets = {"exact": exact_set(knowledge, clause)}
                    for most in MAX_SIZES:
                        result = retrieve(checkpoint, text, premises=file, max_size=most)
                        method = f"`--max-size {most}`"
                        sets[method] = result.premises
                        unchecked[method] += result.status == "unchecked"
                        refuted[method] += result.refuted > 0
                    for method, found in sets.items():
                        if found:
                            right = exact_entails(map(knowledge.__getitem__, found), clause)
                            answers[method].append((len(found), bool(right)))
        for method, given in answers.items():
            sizes, rights = zip(*given, strict=True)
            recall = sum(rights) / max(1, len(answers.get("exact", [])))
            cells = [size, method, len(given), unchecked[method], f"{mean(rights):.0%}"]
            cells += [f"{recall:.0%}", f"{mean(sizes):.1f}", refuted[method]]
            print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
