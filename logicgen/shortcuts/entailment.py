"""The audit of entailment rows."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc
from scipy.special import expit, logit

from ..executors.local import local_workers
from ..metrics import COLUMNS
from ..progress import progress_bar
from ..rows.entailment import LABELS
from .inputs.rows import CONTRADICTED, ENTAILED, UNDETERMINED, has_formulas
from .inputs.sample import Sample, Scan, scan
from .inputs.splits import AuditInput
from .leaks import SIGNED, LeakFinder
from .probes.own import own_probes
from .probes.problems import Problems
from .probes.table import Probe, probes_for
from .probing import Trial
from .scores import MAJORITY, Findings, Guesses, Hits, Json, describe, score_probes, share_of

Leaks = dict[str, LeakFinder]

_MOST_LITERALS = 25_000_000
"""The training splits share this budget. Each of up to three held-out splits has it in full."""


def examine(source: AuditInput, workers: int, progress: bool, most_rows: int) -> Findings:
    # If nothing is held out, a training split is audited as any lone file is.
    training = source.training if len(source.training) < len(source.splits) else []
    scans, problems, leaks = _read(source, training, workers, progress, most_rows)
    trial, tables = Trial(problems, training), [rows.table for rows in problems.values()]
    depths = {pc.max(t["depth"]).as_py() for t in tables if not has_formulas(t)} - {None}
    batches = filter(None, (rows.read.formulas for rows in problems.values()))
    searched = sum(int(batch.needs_search.sum()) for batch in batches)
    rounds = min(max({3, *depths}), 32)
    probes = probes_for(
        has_formulas(tables[0]), rounds, can_ground=not searched, propagates=bool(depths)
    )
    probes |= own_probes(source.strategies, [MAJORITY, *probes])
    guesses, splits = trial.run(probes, workers, progress), {}
    for name, rows in problems.items():
        own = {probe: found[name] for probe, found in guesses.items() if name in found}
        splits[name] = describe(rows.table, list(LABELS), scans[name].rows, scans[name].repeats)
        splits[name] |= scans[name].objections
        splits[name] |= _score(rows, own, probes, float(np.mean(trial.truths == ENTAILED)))
        if leaks and name not in training:
            splits[name]["overlap"] |= _overlap(rows, leaks, splits[name]["best_shortcut"])
    learnt = {"splits": training or [*problems], "rows": len(trial.truths), "folds": trial.folds}
    examples = {name: found.examples for name, found in scans.items()}
    return Findings(splits, learnt, examples, searched)


def _read(
    source: AuditInput, training: list[str], workers: int, progress: bool, most_rows: int
) -> tuple[dict[str, Scan], dict[str, Problems], Leaks]:
    """Read the held-out splits first, so that their samples can be sought in all of training."""
    dataset = source.dataset
    total = sum(split.rows for split in dataset.manifest.splits.values()) if dataset else 0
    held_out = [name for name in source.splits if name not in training]
    with (
        progress_bar("Reading", total, shown=progress) as bar,
        # More than two readers would wait for the files, and hold more chunks in memory.
        local_workers(min(workers, 2), processes=False) as pool,
    ):

        def read(name: str, sharing: float, leaks: Leaks) -> Scan:
            chunks, sample = source.splits[name](), Sample(most_rows, _MOST_LITERALS / sharing)
            return scan(name, chunks, sample, bool(dataset), leaks.values(), pool, bar.update)

        sharing = max(1, len(held_out) / 3) if training else len(held_out)
        scans = {name: read(name, sharing, {}) for name in held_out}
        problems = {name: Problems(found.sample) for name, found in scans.items()}
        sought = [rows.read for rows in problems.values()]
        leaks = {kind: LeakFinder(sought, signed) for kind, signed in SIGNED.items() if training}
        scans |= {name: read(name, len(training), leaks) for name in training}
    problems |= {name: Problems(scans[name].sample) for name in training}
    return scans, {name: problems[name] for name in source.splits}, leaks


def _score(
    rows: Problems, guesses: Mapping[str, Guesses], probes: Mapping[str, Probe], prior: float
) -> Json:
    """Score "entailed or not" by plain accuracy, and the other questions under "tasks".

    `prior` is the share of entailed rows in training.
    """
    families, truths, tasks = {name: p.family for name, p in probes.items()}, rows.truths, {}
    table = rows.table.select([name for name in rows.table.column_names if name in COLUMNS])
    plain = table.drop_columns({"kind"} & set(table.column_names))

    def label_hits(bar: float) -> dict[str, Hits]:
        return {n: (g[:, 0] > bar) == (truths[: len(g)] == ENTAILED) for n, g in guesses.items()}

    if rows.read.formulas:
        # Balanced accuracy is highest if a probe says "entailed" wherever that beats the prior.
        bar = logit(np.clip(prior, 1e-6, 1 - 1e-6)) + 1e-6
        tasks["balanced"] = score_probes(plain, label_hits(bar), families, balanced=True)
    if {CONTRADICTED, UNDETERMINED} <= set(np.unique(truths)):
        plain = plain.set_column(plain.column_names.index("label"), "label", [truths])
        verdicts, contradicted, rest = {}, {}, truths != ENTAILED
        for name, guess in guesses.items():
            if not probes[name].is_rule:
                (yes, no), own = expit(guess).T, truths[: len(guess)]
                chances = np.column_stack([(1 - yes) * (1 - no), (1 - yes) * no, yes])
                verdicts[name] = chances.argmax(axis=1) == own
                contradicted[name] = ((guess[:, 1] > 0) == own)[own != ENTAILED]
        tasks["verdicts"] = score_probes(plain, verdicts, families)
        tasks["contradicted"] = score_probes(plain.filter(rest), contradicted, families)
    return {**score_probes(table, label_hits(0), families), "tasks": tasks}


def _overlap(rows: Problems, leaks: Leaks, best: Json) -> dict[str, Json]:
    tiers = {tier: rows.table["tier"].to_numpy() == int(tier) for tier in best["by_tier"]}
    overlap, units, found = {}, rows.units, np.zeros(len(rows.units), np.bool_)
    for kind, finder in leaks.items():
        certain, alike = finder.find(rows.read)
        found |= certain
        overlap[kind] = share_of(found, units) | {
            "undecided": int(np.sum(alike & ~found)),
            "by_tier": {tier: share_of(found[own], units[own]) for tier, own in tiers.items()},
        }
    return overlap
