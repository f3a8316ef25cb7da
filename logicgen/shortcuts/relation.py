"""The audit of relation rows. Their probes need every training row, so those are read whole."""

import numpy as np
import pyarrow as pa

from ..metrics import units_of
from .inputs.sample import Sample
from .inputs.splits import AuditInput
from .probes.relation import CLOSURE, UNDECIDED, fit_probes, pairs_of
from .scores import MAJORITY, SEARCH, Findings, describe, score_probes, share_of


def examine(source: AuditInput, workers: int, progress: bool, most_rows: int) -> Findings:
    assert source.dataset is not None
    manifest, labels = source.dataset.manifest, list(source.dataset.manifest.labels)
    chunks = [chunk for name in source.training for chunk in source.splits[name]()]
    training = pa.concat_tables(chunks) if chunks else None
    probes = fit_probes(training, labels) if training else {}
    known = set(pairs_of(training)) if training else set()
    splits, examples = {}, {}
    for name, split in manifest.splits.items():
        sample = Sample(most_rows)
        for chunk in source.splits[name]():
            sample.add(sample.ranked(chunk, np.zeros(len(chunk))))
        table, answers = sample.table(), {}
        pairs, truths, units = pairs_of(table), table["label"].to_numpy(), units_of(table)
        splits[name] = found = describe(table, labels, split.rows, (split.distinct, split.rows))
        if known and name not in source.training:
            answers = {n: np.array([probe(*pair) for pair in pairs]) for n, probe in probes.items()}
            for overlap, order in (("leaks", 1), ("mirrored", -1)):
                is_known = np.array([pair[::order] in known for pair in pairs])
                found["overlap"][overlap] = share_of(is_known, units)
        commonest = answers.pop(MAJORITY, UNDECIDED)
        hits = {n: np.where(a == UNDECIDED, commonest, a) == truths for n, a in answers.items()}
        found |= score_probes(table, hits, {CLOSURE: SEARCH})
        for probe, answer in answers.items():
            found["probes"][probe]["decided"] = share_of(answer != UNDECIDED, units)
        firsts = table.take(np.unique(truths, return_index=True)[1]).to_pylist()
        examples[name] = [{"answer": labels[row["label"]], "text": row["text"]} for row in firsts]
    learning = {"splits": source.training, "rows": len(training or ()), "folds": None}
    return Findings(splits, learning, examples)
