"""`logicgen audit` on our datasets: what it prints, and the report, card and page it writes."""

import importlib.util
import json
from html.parser import HTMLParser

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from audit_cases import switches, write_splits

import logicgen
from logicgen.dataset.reports import read_report
from logicgen.metrics import format_score

pytest.importorskip("sklearn")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(small_sat, tmp_path_factory):
    return logicgen.audit(small_sat, out=tmp_path_factory.mktemp("audit"), workers=1).report


def test_the_table_the_report_and_the_card_agree_whatever_the_workers(sat_copy, report, cli):
    output = cli("audit", sat_copy, "--workers", 2).stdout
    card = (sat_copy / "README.md").read_text(encoding="utf-8")
    best = format_score(report["splits"]["test"]["best_shortcut"])
    assert read_report(sat_copy / "audit.json") == report
    assert report["digest"] == logicgen.open_dataset(sat_copy).digest
    assert output.splitlines()[-1] == report["summary"]
    assert report["summary"] in card
    assert best in output
    assert best in card
    assert logicgen.verify(sat_copy).ok


def test_our_rows_give_the_same_figures_as_plain_parquet(small_sat, report):
    theirs = logicgen.audit(small_sat.path / "data", workers=1).report
    assert list(theirs["splits"]) == ["train", "validation", "test"]
    for name, split in theirs["splits"].items():
        assert split["disputed"] == {"rows": 0, "named": []}
        assert split["probes"] == report["splits"][name]["probes"]
        assert split["mix"]["depth"] == report["splits"][name]["mix"]["depth"]
        assert split["mix"]["kind"] == report["splits"][name]["mix"]["kind"]


def test_the_mix_is_that_of_the_rows(small_sat, report):
    split = report["splits"]["test"]
    counted = small_sat.manifest.splits["test"].counts
    for column in ("label", "verdict", "kind", "depth"):
        assert {value: s["rows"] for value, s in split["mix"][column].items()} == counted[column]
    cores = [len(row["core"]) for row in small_sat.read("test").to_pylist() if row["label"]]
    assert split["mix"]["core_size"]["2"]["share"] == cores.count(2) / len(cores)
    assert not (small_sat.path / "audit.json").exists()


@pytest.mark.parametrize(
    "label", [lambda labels: pc.subtract(1, labels), lambda labels: pc.if_else(False, labels, None)]
)
def test_changed_rows_get_no_report_under_the_old_digest(sat_copy, cli, label):
    (shard,) = sat_copy.glob("data/test-*")
    table = pq.read_table(shard)
    place = table.column_names.index("label")
    pq.write_table(table.set_column(place, "label", label(table["label"])), shard)
    assert "not those that its manifest describes" in cli("audit", sat_copy, code=1).stderr
    assert not (sat_copy / "audit.json").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--out", "sat/manifest.json"], "would replace"),
        (["--html", "sat/README.md"], "would replace"),
        (["--html", "sat/audit.json"], "would replace"),
        (["--html", "sat"], "is a folder"),
        (["--html", "sat/README.md/page.html"], "Cannot write"),
    ],
)
def test_a_bad_target_is_refused_before_anything_is_written(sat_copy, cli, flags, words):
    assert words in cli("audit", "sat", *flags, code=2).stderr
    assert not (sat_copy / "audit.json").exists()


def test_a_missing_extra_is_named(small_sat, cli, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "sklearn" else find(n))
    assert 'pip install ".[audit]"' in cli("audit", small_sat.path, code=2).stderr


def test_the_page_loads_nothing_and_keeps_users_text_as_text(tmp_path, cli):
    hostile = '</li><script>alert("$\\x$")</script>'

    def plant(row, rng):
        texts = {"premises": [hostile], "hypothesis": hostile, "id": hostile}
        return row | texts | {"tier": rng.choice([1, 2])}

    rows = switches(12, plant=plant)
    rows[0]["label"] = 1
    write_splits(tmp_path / "&lt;", **{"train": rows, "test&amp;": rows})
    cli("audit", "&lt;", "--html", "page.html")
    page = Page(tmp_path / "page.html")
    assert "script" not in page.tags
    assert page.tags.count("figure") == 1
    assert all(address.startswith("data:") for address in page.addresses)
    for text in (f"Hypothesis: {hostile}", "Audit of &lt;", "Cheap solvers on test&amp;"):
        assert text in page.text


def test_relation_rows_get_their_own_probes_and_page(tmp_path, cli):
    dataset = logicgen.build(strategy="natlog", terms=30, out=tmp_path / "natlog")
    report = json.loads(cli("audit", dataset.path, "--json", "--html", "page.html").stdout)
    train, test = (
        [(row["left"], row["right"]) for row in dataset.read(name).to_pylist()]
        for name in ("train", "test")
    )
    split = report["splits"]["test"]
    assert report == read_report(dataset.path / "audit.json")
    assert split["overlap"]["mirrored"]["rows"] == sum(pair[::-1] in train for pair in test) > 0
    assert split["overlap"]["leaks"]["rows"] == 0
    assert split["probes"]["transitive closure"]["accuracy"] == 1
    assert report["splits"]["test_unprovable"]["probes"]["look-up"]["decided"]["rows"] == 0
    assert split["best_shortcut"]["probe"] == "look-up"
    assert report["summary"] in Page(tmp_path / "page.html").text
