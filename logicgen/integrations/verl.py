"""verl's reward for the rows of `export --format verl`. It needs nothing of verl's."""

from collections.abc import Mapping
from typing import Any

# Absolute, because verl may load this file by its path, outside the package.
from logicgen.errors import UsageError
from logicgen.integrations.records import reward_of


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    strict: bool = True,
    partial: bool = False,
    **others: Any,
) -> float:
    """`logicgen.reward` for one reply. verl's `reward_kwargs` can set `strict` and `partial`."""
    record = {**(extra_info or {}), "answer": ground_truth}
    try:
        return reward_of(solution_str, record, strict, partial)
    except UsageError as error:
        raise UsageError(
            f"A row of {data_source!r} cannot be scored. Only those that `logicgen export --format "
            f"verl` wrote can, with their extra_info. {error}"
        ) from None
