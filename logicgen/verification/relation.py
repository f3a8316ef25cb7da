"""What `verify` asks of relation rows. A row's truth depends on the others, so all are read."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from ..dataset.column_types import to_arrow
from ..dataset.manifest_recipe import stored_recipe
from ..dataset.reader import Dataset
from ..errors import LogicgenError
from ..rows import relation
from ..rows.relation_checks import check_relations
from ..rows.row_type import Column, Failure, check_columns
from ..strategies.interface import Tables, TableStrategy
from ..strategies.registry import load_strategy, strategy_names

_MOST_NOTES = 20


class RelationChecker:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._manifest = dataset, dataset.manifest
        self._strategy = str(self._manifest.recipe.get("strategy"))
        self._unchecked: list[str] = []

    def check_manifest(self) -> Iterator[Failure]:
        yield from check_columns(self._manifest.schema, relation.COLUMNS)
        if self._strategy in strategy_names():
            try:
                stored_recipe(self._manifest)
            except LogicgenError as error:
                yield Failure("manifest", str(error))

    def unchecked(self) -> list[str]:
        more = len(self._unchecked) - _MOST_NOTES
        rest = f"The strategy {self._strategy} gave {more:,} more such notes."
        return self._unchecked[:_MOST_NOTES] + [rest] * (more > 0)

    def check_shard(self, split: str, table: pa.Table, failures: list[Failure]) -> int:
        return len(table)

    def check_split(self, name: str, tallies: Sequence[int]) -> Iterator[Failure]:
        if sum(tallies) != self._manifest.splits[name].distinct:
            yield Failure("counts", "the manifest's number of distinct rows is wrong", name)

    def check_dataset(self) -> Iterator[Failure]:
        manifest = self._manifest
        tables = Tables(
            splits={name: self._dataset.read(name) for name in manifest.splits},
            labels=tuple(manifest.labels),
            columns=tuple(Column(c.name, to_arrow(c.type), c.meaning) for c in manifest.columns),
            notice=manifest.about.notice,
        )
        readable = True
        for failure in check_relations(tables.splits, tables.labels):
            readable &= failure.check != "columns"
            yield failure
        for finding in self._check_truth(tables) if readable else ():
            if isinstance(finding, str):
                self._unchecked.append(finding)
            elif isinstance(finding, Failure):
                yield finding
            else:
                yield Failure("check", f"{self._strategy} yielded {finding!r}, not a Failure")

    def _check_truth(self, tables: Tables) -> Iterable[Failure | str]:
        if self._strategy not in strategy_names():
            # Unlike an entailment, a relation cannot be decided from its row alone.
            reason = f"install the strategy {self._strategy!r}, without which no label is checked"
            return [Failure("manifest", reason)]
        strategy, part = load_strategy(self._strategy), stored_recipe(self._manifest).parts[0]
        assert isinstance(strategy, TableStrategy)
        if strategy.check is None:
            return [f"The strategy {self._strategy} has no check of its labels."]
        findings = strategy.check(tables, part.options)
        # Both are iterable, and a Failure taken apart would pass for notes of what went unchecked.
        return [findings] if isinstance(findings, str | Failure) else findings
