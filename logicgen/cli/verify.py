"""`logicgen verify`."""

import click

from ..verification.verify import verify
from .common import emit, json_option, scheduler_option, workers_option


@click.command("verify")
@click.argument("dataset", metavar="DIR")
@click.option("--plain", is_flag=True, help="Send every row of clauses to python-sat. It is slow.")
@workers_option
@scheduler_option
@json_option
def command(
    dataset: str, plain: bool, workers: int | None, scheduler: str | None, as_json: bool
) -> None:
    """Check a dataset again, trusting nothing that the builder wrote.

    An independent checker replays each certificate and reads each sentence, and python-sat
    decides each row of formulas, and a sample of the rows of clauses. Then come
    balance, repeats, splits, counts and digest.
    """
    result = verify(dataset, plain=plain, workers=workers, scheduler=scheduler, progress=True)
    lines = [*map(str, result.failures), *(f"Not checked: {line}" for line in result.unchecked)]
    if result.ok and result.unchecked:
        lines.append(
            f"{dataset} is only partly verified: no check failed on its {result.rows:,} rows, but "
            f"what is above went unchecked. Digest: {result.digest}"
        )
    elif result.ok:
        lines.append(f"All {result.rows:,} rows of {dataset} pass. Digest: {result.digest}")
    else:
        named = f" The first {len(result.failures)} are above." * (
            result.failure_count > len(result.failures)
        )
        lines.append(
            f"{dataset} is not to be trusted. Failed checks: {result.failure_count:,}.{named}"
        )
    failures = [failure._asdict() for failure in result.failures]
    emit(as_json, {"ok": result.ok, **vars(result), "failures": failures}, "\n".join(lines))
    if not result.ok:
        raise SystemExit(1)
