"""The sentences on what a score on the data shows, and on how the figures came about.

Partial reasoners and search are cheap, but they are reasoning, so they never count as shortcuts.
The summary says what they score instead.
"""

from ..inputs.splits import AuditInput, NoRowsError
from ..scores import MAJORITY, SEARCH, Findings, Json

_LEAST_PROBLEMS = 100
_LEAST_TRAINING_ROWS = 1000
_SOLVED, _NO_ROOM = 0.99, 0.995
# The best of fifteen probes must clear a wider margin than one alone: z is 2.94, not 1.96.
_WIDENING = 1.5


def headline_split(findings: Findings) -> str:
    """The split that a paper would report."""
    training = () if findings.learning["folds"] else findings.learning["splits"]
    return min(findings.splits, key=lambda n: (n in training, n != "test", "test" not in n.lower()))


def conclude(findings: Findings, name: str, source: AuditInput) -> str:
    split, splits = findings.splits[name], findings.splits.values()
    if split["probes"][MAJORITY]["accuracy"] == 1:
        same = "one label" if "label" in split["mix"] else "one sort of solution"
        text = f"the {name} split has {same} only, so a score on it alone shows nothing"
    elif len(split["probes"]) == 1:
        text = "no shortcut could be measured, as that needs both a training split and another"
    elif split["distinct"] < _LEAST_PROBLEMS:
        text = f"the {name} split has too few distinct problems, pairs or trios"
        text += f" ({split['distinct']}) to tell reasoning from luck"
    else:
        text = _about_scores(name, split, findings.learning["rows"], source)
    if count := sum(s["disputed"]["rows"] for s in splits if s["disputed"]):
        labels = f"{count:,} label{'s' * (count > 1)}"
        text = f"the solver disputes {labels}; taking the labels as given, {text}"
    skipped = [*(s["skipped"] for s in splits if s["skipped"]), *source.left_out.values()]
    if count := sum(each["rows"] for each in skipped):
        text = f"with {count:,} row{'s' * (count > 1)} left out, {text}"
    return " ".join([f"{text[0].upper()}{text[1:]}.", *source.untried])


def _about_scores(name: str, split: Json, training_rows: int, source: AuditInput) -> str:
    task = split["tasks"].get("balanced", split)
    bar, facts = task["best_shortcut"]["interval"][1], [_about_shortcuts(task)]
    if leaked := split["overlap"].get("leaks", {}).get("rows"):
        facts.append(f"{leaked:,} of {split['audited_rows']:,} rows are training problems")
        # Memory gets the leaked rows right, and the shortcut its share of the others.
        bar += (1 - bar) * leaked / split["audited_rows"]
    verdict = f"so only a score above {bar:.1%} can be evidence of reasoning"
    if bar >= _NO_ROOM:
        verdict = "so no score on it is evidence of reasoning"
    elif source.untried:
        verdict = "but no score can be named as evidence of reasoning"
    elif any(strategy.known_shortcuts for strategy in source.strategies):
        verdict += ", though the known shortcuts of its strategy may score higher"
    elif training_rows < _LEAST_TRAINING_ROWS:
        verdict += f", though with more than {training_rows:,} training rows probes may do better"
    else:
        verdict += ", though an untried shortcut may score higher"
    if partial := task["best_partial_reasoner"]:
        scored = f"({partial['probe']}) scores {partial['accuracy']:.1%}"
        facts.append(f"the best partial reasoner that was tried {scored}")
    facts += _about_search(task["probes"])
    listed = ", ".join([*facts[:-1], "and " * (len(facts) > 1) + facts[-1]])
    measure = "" if task is split else " by balanced accuracy,"
    for key, title in (("verdicts", "three verdicts"), ("parts", "parts of the solutions")):
        if key in split["tasks"]:
            verdict += f"; on the {title}, {_about_shortcuts(split['tasks'][key])}"
    return f"on the {name} split,{measure} {listed}, {verdict}"


def _about_shortcuts(task: Json) -> str:
    best, chance = task["best_shortcut"], task["probes"][MAJORITY]["accuracy"]
    scored = f"{best['probe']}, scores {best['accuracy']:.1%}"
    if best["accuracy"] - chance > _WIDENING * (best["accuracy"] - best["interval"][0]):
        return f"the best shortcut, {scored} where chance is {chance:.1%}"
    if best["probe"] == MAJORITY:
        return f"no shortcut that was tried beats the {chance:.1%} of chance"
    return (
        f"no shortcut that was tried clearly beats the {chance:.1%} of chance (the best, {scored})"
    )


def _about_search(probes: Json) -> list[str]:
    """The fewest rounds of propagation that solve the split, or else the best that search does."""
    scores = {name: p["accuracy"] for name, p in probes.items() if p["family"] == SEARCH}
    for name, score in scores.items():
        if name.startswith("propagation, ") and "round" in name and score >= _SOLVED:
            return [f"unit propagation reaches {score:.1%} in {name.partition(', ')[2]}"]
    best = max(scores, key=scores.__getitem__, default=None)
    return [f"{best.replace(', ', ' with ')} scores {scores[best]:.1%}"] if best else []


def notes(findings: Findings, source: AuditInput, row_type: str) -> list[str]:
    """What a reader must know of how the figures came about."""
    learning = findings.learning
    sources = f"{learning['rows']:,} rows of {', '.join(learning['splits'])}"
    if learning["folds"]:
        lines = [
            "There is not both a training split and another, so the learned probes were "
            f"cross-validated, in {learning['folds']} folds, on {sources}."
        ]
    elif learning["rows"]:
        lines = [f"The learned probes were fitted on {sources}."]
    else:
        lines = ["There is no training split, so only the majority could be scored."]
    if row_type == "puzzle":
        lines.append(
            'The majority gives every name the same value, as in the answer "all alike". Puzzles '
            "have no label and no hypothesis, so the probes of entailment rows do not apply, and "
            "neither do a strategy's own. No partial reasoner and no search was tried."
        )
    if findings.ungrounded:
        lines.append(
            f"Of the sampled rows, {findings.ungrounded:,} have equality, counting, ⊤, ⊥ or an ∃ "
            "inside a ∀. So the probes of ground clauses were skipped: propagation, windows, local "
            "search and our partial reasoners. Such a row never counts as a renaming."
        )
    for name, split in findings.splits.items():
        sampled, rows = split["audited_rows"], split["rows"]
        if sampled < rows:
            lines.append(f"The {name} split was sampled: {sampled:,} of its {rows:,} rows.")
        if (fewest := min(probe["rows"] for probe in split["probes"].values())) < sampled:
            lines.append(f"The slowest probes were scored on {fewest:,} random rows of {name}.")
        certified = sum(found["rows"] for found in split["mix"].get("verdict", {}).values())
        if 0 < certified < sampled:
            lines.append(
                f"The problems of {name} are hard, so its verdicts, kinds and cores are those of "
                f"{certified:,} random rows."
            )
        if undecided := max(found.get("undecided", 0) for found in split["overlap"].values()):
            lines.append(
                f"The renamings in {name} are a lower bound: up to {undecided:,} more may be "
                "training problems, but too symmetric or too rich for the test to decide."
            )
        if split["disputed"] and split["disputed"]["rows"] > 0.9 * rows >= 9:
            lines.append(f"The labels of {name} seem reversed: 1 must mean entailed.")
    for name, skipped in source.left_out.items():
        lines.append(f"{NoRowsError(name, skipped)} Rows of {name} left out: {skipped['rows']:,}.")
    known = (each for each in source.strategies if each.known_shortcuts)
    return lines + [f"Known shortcuts of {each.name}: {each.known_shortcuts}" for each in known]
