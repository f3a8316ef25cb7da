"""Reading a page of `view` without a browser, and replies to put in one."""

import base64
import gzip
import json
import re

from logicgen.tasks import make_task, pose_rows


def sections_in(page):
    packed = re.search(r'<script id="data"[^>]*>([^<]*)', page.read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def posed(dataset, task):
    """The problem and the question of each row of test that the task asks."""
    rows = pose_rows(make_task(task), dataset.read("test"), dataset.manifest.wording)
    return [(problem, question) for problem, question in rows if question]


def write_replies(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def two_models(trios, folder):
    """Made-up replies. "steady" is always right, and "hasty" ends in another way in each tier."""
    steady, hasty = [], []
    tiers = trios.read("test")["tier"].to_pylist()
    for (problem, question), tier in zip(posed(trios, "three-way"), tiers, strict=True):
        row = {"id": problem.id, "task": "three-way", "completion_tokens": 100 * tier}
        steady.append(row | {"prediction": f"Answer: {question.answer}"})
        said = {"prediction": "A quokka says so.\nAnswer: True", "completion_tokens": 9}
        hasty.append(row | said | {"finish_reason": "length" if tier == 4 else "stop"})
    return [
        write_replies(folder / "steady.jsonl", steady),
        write_replies(folder / "hasty.jsonl", hasty),
    ]
