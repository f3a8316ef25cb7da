"""Reading exports back, beside the rows that they were made from."""

import json

import pyarrow.parquet as pq


def read_records(export):
    if export.path.suffix == ".parquet":
        return pq.read_table(export.path).to_pylist()
    return [json.loads(line) for line in export.path.read_bytes().splitlines()]


def rows_by_id(*datasets, split="train"):
    return {row["id"]: row for dataset in datasets for row in dataset.read(split).to_pylist()}


def columns_of(records):
    return {name: [record[name] for record in records] for name in records[0]}
