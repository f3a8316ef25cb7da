"""The page of `view` in a real browser, as a reader uses it."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from page_cases import posed, two_models, write_replies

import logicgen
from logicgen.files import TEMPLATES
from logicgen.tasks import make_task
from logicgen.words import own_english

sync_api = pytest.importorskip("playwright.sync_api")

RELEASED = sorted(Path(__file__).parents[1].glob("released/*/datasets/*"))
NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
HOSTILE = (
    "</script><script>window.ran = 1</script><!-- <img src=x onerror='window.ran = 1'>"
    "\u2028 &amp; {{ 7*7 }} \"'`"
)


@pytest.fixture(scope="module")
def tab():
    if not (program := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page()


@pytest.fixture
def visit(tab):
    """Opens a page. An error, a breach of its policy or a request fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }

    def go(path, width=1300, ending=""):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri() + ending)
        tab.wait_for_selector("#loading", state="detached")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield go
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(scope="module")
def report(small_trios, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    return logicgen.view(small_trios, two_models(small_trios, folder), out=folder / "report.html")


@pytest.fixture(scope="module")
def stored(small_trios):
    return {row["id"]: row for row in small_trios.read("test").to_pylist()}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def open_id(page):
    return texts(page, "#row > .facts dd")[-1]


def numbers(page, selector):
    return [int(text.removeprefix("≠")) - 1 for text in texts(page, f"{selector} .number")]


def test_filters_and_the_search_leave_the_rows_that_match(visit, report, stored):
    page = visit(report)
    assert texts(page, "#matches") == ["1–60 of 180 rows"]
    page.get_by_label("tier", exact=True).select_option("3")
    page.get_by_label("verdict", exact=True).select_option("contradicted")
    assert texts(page, "#list .note") == ["contradicted · tier 3"] * 20
    page.get_by_text("Clear").click()
    sentence = stored[open_id(page)]["premises"][0]
    page.fill("#search", sentence.upper())
    having = sum(sentence.lower() in "|".join(r["premises"]).lower() for r in stored.values())
    assert texts(page, "#matches") == [f"{having} matching"]
    page.fill("#search", "quokka")  # Only the replies have it.
    assert texts(page, "#matches") == ["1–60 of 180 rows"]
    page.fill("#search", "(.*[")
    assert "No row on this page matches" in page.inner_text("#row")


def test_a_bar_or_a_count_shows_its_rows_with_each_reply_beside_the_answer(visit, report):
    page = visit(report)
    page.get_by_label("hasty, tier 3: 33.3%").click()
    assert texts(page, "#matches") == ["60 matching"]
    assert {text[-6:] for text in texts(page, "#list .note")} == {"tier 3"}
    page.locator(".models").get_by_text("80 wrong").click()
    assert texts(page, "#matches") == ["1–60 of 80 matching"]
    assert texts(page, ".answer") == ["False"]
    assert texts(page, ".reply .tag") == ["✓ right", "✗ wrong"]
    assert texts(page, ".reply pre") == ["Answer: False", "A quokka says so.\nAnswer: True"]
    page.get_by_label("outcome").select_option("models disagree")
    assert texts(page, "#matches") == ["1–60 of 140 matching"]


def test_a_trio_is_flipped_through_with_the_differences_marked(visit, report, stored):
    page, seen = visit(report), []
    trio = [row for row in stored.values() if row["trio"] == stored[open_id(page)]["trio"]]
    shared = set.intersection(*(set(row["premises"]) for row in trio))
    for _ in range(3):
        seen.append(row := stored[open_id(page)])
        assert texts(page, "#premises .sentence") == row["premises"]
        differing = [place for place, text in enumerate(row["premises"]) if text not in shared]
        assert differing and numbers(page, "#premises li:has(mark)") == differing
        marks = "".join(texts(page, "#premises mark"))
        assert len(marks) < sum(len(row["premises"][place]) for place in differing) * 0.8
        page.keyboard.press("m")
    assert [row["verdict"] for row in seen] == ["entailed", "contradicted", "undetermined"]


def test_a_word_that_only_another_member_has_leaves_a_mark_beside_the_gap(tab):
    script = (TEMPLATES / "page" / "differences.js").read_text("utf-8")
    own, other = ["Bo is tall.", "Al hums."], ["Bo is not tall.", "Al hums.", "Rain falls."]
    shown = f"""([own, other]) => {{
      {script}
      const make = (tag, attributes, text) => `[${{text}}]`;
      const {{ changed, absent }} = differences(own, [other]);
      return [own.map((text) => [marked(text, changed.get(text))].flat(2).join("")), absent];
    }}"""
    assert tab.evaluate(shown, [own, other]) == [["Bo is [tall].", "Al hums."], ["Rain falls."]]
    assert tab.evaluate(shown, [other[:2], own]) == [["Bo is [not] tall.", "Al hums."], []]


def test_the_core_is_lit_and_each_step_lights_the_premises_that_it_cites(visit, report, stored):
    page, cited = visit(report), set()
    core = stored[open_id(page)]["core"]
    assert numbers(page, ".in-core") == core
    for step in range(1, len(texts(page, "#steps li")) + 1):
        page.get_by_text("Step ›").click()
        assert page.inner_text("#step").startswith(f"{step} of ")
        cited.update(numbers(page, ".is-cited"))
    assert sorted(cited) == core
    page.get_by_text("Only marked").click()
    assert set(core) <= set(numbers(page, "#premises")) < set(range(20))


def test_the_keyboard_alone_reaches_a_row_whose_address_opens_it_again(visit, report):
    page = visit(report)
    for key in ("Tab", "Enter", "ArrowDown", "ArrowDown", "j", "k", "j"):
        page.keyboard.press(key)
    assert page.evaluate(
        "document.activeElement.matches('#list li:nth-child(4) [aria-current=true]')"
    )
    opened = open_id(page)
    for key in "/jm":
        page.keyboard.press(key)
    assert page.input_value("#search") == "jm"
    assert open_id(visit(report, ending=f"#{page.url.partition('#')[2]}")) == opened


def test_each_sample_is_shown_and_a_failed_request_is_no_wrong_answer(visit, small_sat, tmp_path):
    problem, question = posed(small_sat, "entailment")[0]
    row = {"id": problem.id, "task": "entailment"}
    twice = write_replies(tmp_path / "a.jsonl", [row | {"prediction": [question.answer, "Hm."]}])
    down = write_replies(tmp_path / "b.jsonl", [row | {"error": "HTTP 503"}])
    page = visit(logicgen.view(small_sat, [twice, down], missing="skip", out=tmp_path / "a.html"))
    assert texts(page, ".reply .tag") == ["✓ right", "? unreadable", "! failed"]
    assert texts(page, "#list .tag") == ["A 1/2", "B !"]
    assert [text.split()[0] for text in texts(page, ".models td:first-of-type")] == ["50.0%", "no"]
    page.get_by_label("outcome").select_option("models disagree")
    assert texts(page, "#matches") == ["0 matching"]


def test_the_first_bad_step_of_a_proof_is_marked(visit, small_trios, tmp_path):
    problem, question = next(each for each in posed(small_trios, "proof") if each[0].core)
    first, second, *rest = make_task("proof").reply(problem, question, "certificate").split("\n")
    bad = "**2.** Contradiction (step 1)."
    reply = "\n".join(["A draft:", "1. Hm.", second, "Again:", first, bad, *rest])
    row = {"id": problem.id, "task": "proof", "prediction": reply}
    replies = write_replies(tmp_path / "a.jsonl", [row])
    page = visit(logicgen.view(small_trios, replies, missing="skip", out=tmp_path / "a.html"))
    assert texts(page, ".bad-step") == [bad] and texts(page, ".reply pre") == [reply]
    assert page.inner_text(".fault").startswith("Step 2 ")


def test_rows_replies_and_names_stay_text(visit, sat_copy, tmp_path):
    (shard,) = sat_copy.glob("data/test-*")
    table = pq.read_table(shard)
    hypotheses = pa.array([HOSTILE] * len(table))
    pq.write_table(table.set_column(2, "hypothesis", hypotheses), shard)
    manifest = json.loads((sat_copy / "manifest.json").read_text("utf-8"))
    manifest["about"] |= {"name": HOSTILE, "summaries": {"sat": HOSTILE}, "command": HOSTILE}
    (sat_copy / "manifest.json").write_text(json.dumps(manifest))
    reply = f"{HOSTILE}\0\ud83d\nAnswer: yes"
    row = {"id": table["id"][0].as_py(), "task": "entailment", "prediction": reply}
    files = [
        write_replies(tmp_path / "a.jsonl", [row | {"model": f"{HOSTILE}\udc00"}]),
        write_replies(tmp_path / "&lt;i&gt;.jsonl", [row]),
    ]
    page = visit(logicgen.view(sat_copy, files, missing="skip", out=tmp_path / "a.html"))
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        2,
        0,
    ]
    assert texts(page, ".goal .sentence") == [HOSTILE]
    assert texts(page, "h1") == [f"2 models on {HOSTILE}"]
    assert texts(page, ".models tbody th") == [f"A{HOSTILE}?", "B&lt;i&gt;"]
    shown = page.evaluate("JSON.stringify(document.querySelector('.reply pre').textContent)")
    assert json.loads(shown) == reply


def test_a_question_that_withholds_a_fact_stands_apart_from_its_row(visit, small_trios, tmp_path):
    page = visit(logicgen.view(small_trios, task="missing", rows=9, out=tmp_path / "a.html"))
    question, source = page.locator(".halves").all_inner_texts()
    fact = f"{page.inner_text('.answer')}."
    assert "Premises:" in question and fact not in question and fact in source


def test_our_english_stands_beside_each_of_a_users_rules(visit, small_scenarios, tmp_path):
    page = visit(logicgen.view(small_scenarios, rows=3, out=tmp_path / "a.html"))
    english = own_english(small_scenarios.manifest.wording)
    assert texts(page, "li:has(.reading) .sentence") == [rule.text for rule in english]
    beside = [f"{rule.name}, as logicgen reads it: {ours}" for rule, ours in english.items()]
    assert texts(page, ".reading") == beside
    page.keyboard.press("m")  # The facts that differ come after all the rules.
    box = page.get_by_role("group", name="Premises").bounding_box()
    mark = page.locator("#premises mark").first.bounding_box()
    assert 0 < mark["y"] - box["y"] < box["height"]


def test_the_policy_lets_no_other_script_run(tab, report):
    tab.goto(report.as_uri())
    added = "document.body.append(Object.assign(document.createElement('script'), {text: 'ran=1'}))"
    assert tab.evaluate(f"{added}, window.ran") is None
    assert tab.evaluate("fetch('data:,').then(() => 'sent', () => 'refused')") == "refused"


def test_every_row_of_every_stored_dataset_is_shown_and_fits_a_phone(visit, tmp_path):
    page = visit(logicgen.view(RELEASED, rows=4, out=tmp_path / "all.html"), width=360)
    seen = page.evaluate(
        """[...document.querySelectorAll("[data-tab]")].map((tab) => {
          tab.click();
          return [...document.querySelectorAll("#list button")].map((button) => {
            button.click();
            return [
              [...document.querySelectorAll("#row > .facts dd")].at(-1).textContent,
              document.querySelector(".goal .sentence").textContent,
              document.querySelectorAll("#steps li, .world td").length > 0,
              document.documentElement.scrollWidth,
            ];
          });
        })"""
    )
    for folder, shown in zip(RELEASED, seen, strict=True):
        dataset = logicgen.open_dataset(folder)
        tables = map(dataset.read, dataset.manifest.splits)
        rows = {row["id"]: row for table in tables for row in table.to_pylist()}
        assert len(shown) > 1
        for id_, *found in shown:
            row = rows[id_]
            goal = row.get("hypothesis") or row.get("question") or row["text"]
            assert found == [goal, "text" not in row, 360], folder


def test_a_report_fits_a_phone_and_follows_its_dark_mode(visit, report):
    page, colour = visit(report, width=360), "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    light = page.evaluate(colour)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(colour) != light
