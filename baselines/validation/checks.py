"""Whether a validation's scores keep their limits, and the table that shows both."""

from collections.abc import Iterator, Mapping
from typing import Any

from logicgen.metrics import format_score

Score = dict[str, Any]

# Another seed or machine trains another model, whose score may differ by this much.
RETRAINING = 0.02
_ADVICE = {
    "planted": "It could not have learned, so its score on the real rows shows nothing. Try more "
    "training rows, a lower --batch-size or another --encoder.",
    "control": "The labels must be reaching the model.",
    "guess": "The puzzles' solutions are too alike. Mend the strategy, or build larger ones.",
}
_SHORTCUT = "Look for a shortcut with `logicgen audit`, or accept it with a --floor above 0.5."


def judged(score: Score) -> Score:
    """The score with its balanced accuracy, if it has one, in the place of its accuracy."""
    if "balanced" not in score:
        return score
    return score | (score["balanced"] or {"accuracy": None, "interval": None})


def standard_error(score: Score) -> float:
    low, high = judged(score)["interval"]
    return (high - low) / 3.92


def named_scores(report: Mapping[str, Any]) -> dict[str, Score]:
    scores = report["models"] | {f"planted ({name})": s for name, s in report["planted"].items()}
    scores |= report.get("answers", {})
    scores["control (shuffled labels)"] = report["control"]
    scores["pretrained (taught truth values)"] = report["pretrained"]
    return {name: judged(score) for name, score in scores.items() if score}


def faults(name: str, score: Score) -> Iterator[str]:
    """Say how one of `named_scores` breaks its limits."""
    accuracy, floor, ceiling = score["accuracy"], score["floor"], score["ceiling"]
    advice = _ADVICE.get(name.split()[0], "")
    if accuracy is None:
        if floor is not None:
            yield f"{name} has to be run, but {score['not_run']}."
    elif "trios" in score and score["left_out"] > score["rows"] and floor > 0.5 and not advice:
        yield f"{name} can read under half of the rows, too few to clear its floor of {floor:.1%}."
    elif accuracy < floor:
        yield f"{name} scores {accuracy:.1%}, below its floor of {floor:.1%}. {advice}".strip()
    elif ceiling is not None and accuracy > ceiling:
        advice = advice or _SHORTCUT
        yield f"{name} scores {accuracy:.1%}, above its ceiling of {ceiling:.1%}. {advice}"
    if score.get("earlier", {}).get("moved"):
        yield f"{name} has moved too far from its earlier score, {_range(score['earlier'])}."


def table_row(name: str, score: Score) -> list[str]:
    limits = {"at least": score["floor"], "at most": score["ceiling"]}
    required = [f"{words} {limit:.1%}" for words, limit in limits.items() if limit]
    required += [_range(score["earlier"])] if "earlier" in score else []
    result = f"not run: {score['not_run']}" if "not_run" in score else format_score(score)
    return [name, result, ", ".join(required), f"{score['read']:.1%}"]


def _range(earlier: Score) -> str:
    if earlier["accuracy"] is None:
        return "not run"
    return f"{earlier['accuracy']:.1%} ± {100 * earlier['tolerance']:.1f}"
