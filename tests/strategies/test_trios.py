"""`rules` and `relay`: what their rows promise, and that `verify` notices when they do not."""

import itertools
import shutil
from collections import Counter, defaultdict

import pytest
from tampering import rewrite

import logicgen
from logicgen.rows.formula_checks import check_formulas
from logicgen.strategies.rules.chaining import Chain, Trio
from logicgen.strategies.rules.checks import check_relay, check_rules
from logicgen.strategies.rules.column_checks import check_near_miss
from logicgen.strategies.rules.steps import FORMS, KINDS, MISSES

VERDICTS = {"entailed", "contradicted", "undetermined"}
NO_HELD_OUT = {"validation": 0, "test": 0}


def trios_of(rows):
    trios = defaultdict(list)
    for row in rows:
        trios[row["trio"]].append(row)
    return list(trios.values())


def faults(rows, check):
    found = [fault for row in rows for fault in check_formulas(row)]
    return found + [fault for trio in trios_of(rows) for fault in check(trio, None)]


@pytest.fixture(scope="module")
def rows():
    return logicgen.preview("rules", rows=630).rows


@pytest.fixture(scope="module")
def tiny(built):
    return built("rules", depth="2-4", train=18, **NO_HELD_OUT)


@pytest.mark.parametrize("checked", [126, pytest.param(630, marks=pytest.mark.slow)])
def test_verdicts_are_in_thirds_in_each_tier_and_every_promise_holds(rows, checked):
    counts = Counter((row["tier"], row["verdict"]) for row in rows)
    assert counts == dict.fromkeys(itertools.product(range(2, 9), VERDICTS), 30)
    assert all({row["verdict"] for row in trio} == VERDICTS for trio in trios_of(rows))
    assert faults(rows[:checked], check_rules) == []


def test_nearly_any_step_that_is_added_or_dropped_is_noticed(rows):
    noticed = []
    for trio, kind in zip(trios_of(rows), itertools.cycle(KINDS)):
        at = next(at for at, row in enumerate(trio) if row["steps"])
        steps = [each for each in KINDS if (each in trio[at]["steps"]) != (each == kind)]
        trio[at] = trio[at] | {"steps": steps}
        noticed.append("its steps are" in str(list(check_rules(trio, None))))
    assert sum(noticed) > 0.9 * len(noticed)


def test_a_flaw_is_found_below_a_need_that_is_false_by_accident():
    """Each `likes` runs the wrong way, and the first three premises also refute a1(ann)."""
    premises = ["¬g(bo)", "∀x (∃y (knows(y, x) ∧ a1(y)) → g(x))", "knows(ann, bo)"]
    for n in "123":
        premises += [f"a{n}(ann) → g(ann)", f"∀x (∃y (likes{n}(x, y) ∧ b{n}(y)) → a{n}(x))"]
        premises += [f"likes{n}(bo, ann)", f"b{n}(bo)"]
    trio = Trio([{"premise_formulas": premises, "hypothesis_formula": "g(ann)"}])
    chain = Chain(trio, trio.members[0])
    assert not any(check_near_miss("reversed_relation", chain))
    assert any(check_near_miss("denied_antecedent", chain))


def test_most_near_misses_that_are_swapped_for_another_are_noticed(rows):
    noticed = []
    for trio, miss in zip(trios_of(rows), itertools.cycle(MISSES)):
        if miss not in [row["near_miss"] for row in trio]:
            swapped = [row | {"near_miss": row["near_miss"] and miss} for row in trio]
            noticed.append("its near_miss is" in str(list(check_rules(swapped, None))))
    assert sum(noticed) > 0.6 * len(noticed)


def test_the_default_rows_have_every_step_near_miss_hypothesis_and_domain(rows):
    assert {kind for row in rows for kind in row["steps"]} == set(KINDS) and len(KINDS) >= 12
    assert {row["near_miss"] for row in rows} == {None, *MISSES}
    assert {row["hypothesis_form"] for row in rows} == set(FORMS)
    assert len({row["domain"] for row in rows}) == 4


def test_proofs_branch_and_use_one_rule_for_several_individuals(rows):
    entailed = [row for row in rows if row["label"]]
    assert sum(len(row["core"]) > row["tier"] + 1 for row in entailed) > len(entailed) / 2

    def is_reused(row):
        cited = Counter(
            (step["uses"][0], tuple(member.partition("(")[0] for member in step["clause"]))
            for step in row["proof"]
            if len(step["uses"]) == 1 and len(step["clause"]) > 1
        )
        return max(cited.values()) > 1

    assert sum(map(is_reused, entailed)) > len(entailed) / 20


@pytest.mark.parametrize("construct", KINDS + FORMS)
@pytest.mark.parametrize("deepest", [4, pytest.param(6, marks=pytest.mark.slow)])
def test_each_construct_can_stand_alone(construct, deepest):
    settings = {"constructs": construct, "depth": (3, deepest), "rows": 3 * (deepest - 2)}
    rows = logicgen.preview("rules", **settings).rows
    assert {row["hypothesis_form"] for row in rows} == {
        construct if construct in FORMS else "literal"
    }
    assert construct in FORMS or {kind for row in rows for kind in row["steps"]} == {construct}
    assert faults(rows, check_rules) == []


def test_modus_ponens_alone_needs_no_other_connective():
    rows = logicgen.preview("rules", constructs="modus_ponens", distractors=9, rows=21).rows
    assert set("∧∨⊕↔∃").isdisjoint("".join(f for row in rows for f in row["premise_formulas"]))


@pytest.mark.parametrize("count", [100, pytest.param(954, marks=pytest.mark.slow)])
def test_distractors_add_that_many_premises_up_to_the_limit_and_change_no_depth(count):
    rows = logicgen.preview("rules", depth=2, distractors=count, rows=3).rows
    assert all(6 < len(set(row["premise_formulas"])) - count <= 46 for row in rows)
    assert faults(rows, check_rules) == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--depth 2 --distractors 955", "--distractors 954 or less"),
        ("--depth 33", "at most 32"),
        ("--constructs universal", "Start --depth at 3"),
        ("--constructs modus_ponen", "Did you mean 'modus_ponens'"),
        ("--train 100", "multiple of 3.*--train 102"),
        ("--templates paper", "english, everyday or symbolic"),
        ("--vocab-size 9", "rules cannot take --vocab-size"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(flags, message):
    names, values = flags.split()[::2], flags.split()[1::2]
    settings = dict(zip((name[2:].replace("-", "_") for name in names), values, strict=True))
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.preview("rules", **settings)


def test_clauses_take_no_domain_and_do_not_mix_with_formulas(cli, tmp_path):
    assert "sat cannot take --domain" in cli("preview", "--domain", "people", code=2).output
    parts = (f'[[splits.train]]\nstrategy = "{name}"\nsize = 6\n' for name in ("sat", "rules"))
    (tmp_path / "mixed.toml").write_text("".join(parts), encoding="utf-8")
    assert "separate datasets" in cli("build", "--recipe", "mixed.toml", code=2).output


def test_workers_and_wording_change_no_problem_and_a_smaller_build_lies_in_a_larger(tiny, tmp_path):
    def ids(name, **settings):
        built = logicgen.build("rules", depth="2-4", out=tmp_path / name, **NO_HELD_OUT, **settings)
        return built.read("train")["id"].to_pylist()

    own = tiny.read("train")["id"].to_pylist()
    assert ids("symbolic", train=18, templates="symbolic", workers=1) == own
    assert set(ids("larger", train=36)) > set(own)


def test_the_card_explains_the_rows_and_shows_a_whole_trio(tiny):
    card = (tiny.path / "README.md").read_text(encoding="utf-8")
    assert all(f"({verdict})" in card for verdict in VERDICTS) and "this trio" in card
    assert "language:\n- en" in card and "give the label away" in card and "Please cite" in card


def edit(column, old, new, verdict=None):
    def change(rows):
        row = next(r for r in rows if verdict in (None, r["verdict"]) and old in str(r[column]))
        place = next(place for place, text in enumerate(row[column]) if old in text)
        row[column][place] = row[column][place].replace(old, new, 1)

    return change


def replace(verdict, /, **columns):
    def change(rows):
        row = next(row for row in rows if row["verdict"] == verdict)
        row.update({name: new(row) for name, new in columns.items()})

    return change


def spare_premise(row):
    return sorted([*row["core"], min(set(range(99)) - set(row["core"]))])


def with_step(row, change):
    first, *rest = (step for step in row["proof"] if step["uses"])
    return [*(step for step in row["proof"] if not step["uses"]), first | change(first), *rest]


def forged_witness(row):
    """A "witness" that is the hypothesis's own subject would prove anything."""
    step = {"clause": ["¬∃x p(x)", f"p({row['individuals'][0]})"], "uses": []}
    return [*row["proof"][:-1], step, row["proof"][-1]]


DAMAGE = {
    "flipped verdict": (replace("contradicted", verdict=lambda row: "undetermined"), "verdict"),
    "flipped label": (replace("entailed", label=lambda row: 0), "label"),
    "swapped argument": (edit("premise_formulas", "(x, y)", "(y, x)"), "text"),
    "dropped not": (edit("premises", " is not ", " is "), "text"),
    "dropped negation": (edit("premise_formulas", "¬", ""), "text"),
    "every to some": (edit("premises", "Every ", "Some "), "text"),
    "inclusive to exclusive": (edit("premises", "or both", "but not both"), "text"),
    "no formula": (edit("premise_formulas", "→", "→ →"), "formulas"),
    "other domain": (replace("entailed", domain=lambda row: "invented"), "domain"),
    "short core": (replace("entailed", core=lambda row: row["core"][1:]), "core"),
    "spare premise": (replace("entailed", core=spare_premise), "core"),
    "cut proof": (replace("entailed", proof=lambda row: row["proof"][1:]), "proof"),
    "stronger step": (
        replace("entailed", proof=lambda r: with_step(r, lambda s: {"clause": s["clause"][1:]})),
        "proof",
    ),
    "old witness": (replace("entailed", proof=forged_witness), "proof"),
    "empty model": (replace("undetermined", countermodel_atoms=lambda r: []), "countermodel_atoms"),
    "lost individual": (replace("undetermined", individuals=lambda row: ["w9"]), "individuals"),
    "other tier": (lambda rows: [row.update(tier=row["tier"] + 1) for row in rows], "promise"),
    "other trio": (replace("entailed", trio=lambda row: "t" + "0" * 24), "trio"),
    "lost member": (lambda rows: rows.pop(), "trio"),
    "no near miss": (replace("undetermined", near_miss=lambda row: None), "promise"),
    "unknown near miss": (replace("undetermined", near_miss=lambda row: "banana"), "promise"),
    "near miss in a proof": (replace("entailed", near_miss=lambda row: MISSES[0]), "promise"),
    "unknown step": (replace("entailed", steps=lambda row: [*row["steps"], "banana"]), "promise"),
    "repeated step": (replace("contradicted", steps=lambda row: row["steps"] * 2), "promise"),
    "steps with no proof": (replace("undetermined", steps=lambda row: ["some"]), "promise"),
    "other form": (lambda rows: [r.update(hypothesis_form=FORMS[1]) for r in rows], "promise"),
    "repeated premise": (
        replace("entailed", premise_formulas=lambda row: row["premise_formulas"] * 2),
        "promise",
    ),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_verify_names_the_damage_even_with_a_mended_manifest(tiny, tmp_path, name):
    change, check = DAMAGE[name]
    folder = shutil.copytree(tiny.path, tmp_path / "copy")
    rewrite(folder, lambda splits: change(splits["train"]))
    assert check in {failure.check for failure in logicgen.verify(folder).failures}


def test_verify_passes_sound_rows_and_fails_a_domain_that_only_claims_to_be_ours(tiny, tmp_path):
    assert logicgen.verify(tiny).ok
    manifest = shutil.copytree(tiny.path, tmp_path / "copy") / "manifest.json"
    text = manifest.read_text(encoding="utf-8")
    manifest.write_text(text.replace("does not sing", "does not dance"), encoding="utf-8")
    assert "not the built-in one" in str(logicgen.verify(manifest.parent).failures)


@pytest.mark.parametrize("depth", ["4-12", pytest.param("64", marks=pytest.mark.slow)])
def test_a_relays_proof_is_one_chain_and_its_members_differ_in_one_premise(depth):
    rows = logicgen.preview("relay", depth=depth, rows=27 if "-" in depth else 3).rows
    assert faults(rows, check_relay) == []
    for trio in trios_of(rows):
        assert {row["verdict"] for row in trio} == VERDICTS
        sentences = zip(*(row["premises"] for row in trio), strict=True)
        assert sum(len(set(same_place)) > 1 for same_place in sentences) == 1
        (row,) = (row for row in trio if row["label"])
        assert sum(row["premise_formulas"][n][0] == "∀" for n in row["core"]) == row["tier"]
