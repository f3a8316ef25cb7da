"""The table of a validation, for the terminal and the card."""

from typing import Any

from logicgen.metrics import format_score

from .checks import PLANTED_FLOOR, Score, judged


def make_table(body: dict[str, Any], *, balanced: bool) -> list[list[str]]:
    result = "result (balanced accuracy)" if balanced else "result"
    rows = [["check", result, "required", "rows read"]]
    rows.append(["verify", f"{body['verify']['failures']:,} faults", "0 faults", ""])
    rows += [_row(name, score) for name, score in body["models"].items()]
    if planted := body["planted"]:
        shown = ", ".join(f"{name} {_shown(score)}" for name, score in planted.items())
        read = ", ".join(map(_read, planted.values()))
        rows.append(["planted", shown, f"at least {PLANTED_FLOOR:.1%}", read])
    if body["control"]:
        rows.append(_row("control (shuffled labels)", body["control"]))
    if body["pretrained"]:
        rows.append(_row("pretrained (taught truth values)", body["pretrained"]))
    return rows


def _row(name: str, score: Score) -> list[str]:
    limits = {"at least": score.get("floor"), "at most": score.get("ceiling")}
    required = [f"{words} {limit:.1%}" for words, limit in limits.items() if limit is not None]
    if (earlier := score.get("earlier")) and earlier["tolerance"] is not None:
        required.append(f"{earlier['accuracy']:.1%} ± {100 * earlier['tolerance']:.1f}")
    return [name, _shown(score), ", ".join(required), _read(score)]


def _shown(score: Score) -> str:
    if "not_run" in score:
        return f"not run: {score['not_run']}"
    return format_score({"metric": "accuracy", **judged(score)})


def _read(score: Score) -> str:
    return f"{score['read']:.1%}" if "read" in score else ""
