"""Ways to answer `missing`, `conflict` and `translate` without reasoning.

Each policy sees what the prompt shows, with the sentences already parsed. None shares code with the
screens of the tasks. `benchmarks/open_questions.py` runs them on more rows than the tests do.
"""

import itertools
import random
import re
from collections import Counter, defaultdict

from logicgen.logic.formulas.instances import conjuncts, put
from logicgen.logic.formulas.syntax import parse_formula
from logicgen.logic.formulas.tree import (
    ATOM,
    IF,
    is_literal,
    negated,
    shape_of,
    subformulas,
)
from logicgen.problem import Problem, names_in
from logicgen.tasks import Reply, Rules, make_task, pose_rows, record_of


def predicates(formula):
    return [part.name for part in subformulas(formula) if part.operator == ATOM]


def literals(formula):
    """Its atoms, each with the sign that stands directly before it."""
    return [formula] if is_literal(formula) else [x for p in formula.parts for x in literals(p)]


def for_missing(question, rng, _):
    problem = Problem.from_json(question.columns["problem"])
    premises, goal = problem.premises, problem.hypothesis
    names = problem.individuals or ["ann"]
    subject = (names_in(goal) or names)[0]
    facts = [each for premise in premises for each in conjuncts(premise) if is_literal(each)]
    stated = {*facts, *map(negated, facts)}
    counts = Counter(name for formula in problem.formulas for name in set(predicates(formula)))
    rules = [each for each in premises if not all(map(is_literal, conjuncts(each)))]
    near = [rule for rule in rules if {*predicates(rule)} & {*predicates(goal)}]
    reached = {name for rule in near for name in predicates(rule)}

    def ground(literal):
        return put(literal, {"x": subject, "y": rng.choice(names), "z": rng.choice(names)})

    def conditions(some):
        ifs = (part for rule in some for part in subformulas(rule) if part.operator == IF)
        found = (ground(each) for part in ifs for each in literals(part.parts[0]))
        return [each for each in found if each not in stated]

    def beside_the_goal(found):
        return [each for each in found if predicates(each)[0] not in predicates(goal)]

    behind = [rule for rule in rules if rule not in near and reached & {*predicates(rule)}]
    half_met = [r for r in rules if any(ground(each) in facts for each in literals(r))]
    choices = {
        "the hypothesis, or a part of it": [ground(each) for each in literals(goal)],
        "a condition of any rule": conditions(rules),
        "a condition of a rule that mentions the hypothesis": beside_the_goal(conditions(near)),
        "the denial of another part of such a rule": beside_the_goal(
            negated(ground(each)) for rule in near for each in literals(rule)
        ),
        "a condition two rules from the hypothesis": conditions(behind),
        "a condition that occurs once": [
            each for each in conditions(rules) if counts[predicates(each)[0]] == 1
        ],
        "the open condition of a rule that a fact half meets": conditions(half_met),
        "a condition of the shortest rule": conditions(
            sorted(rules, key=lambda r: len(str(r)))[:1]
        ),
        "the negation of a fact": [negated(each) for each in facts],
        "someone else's fact, said of the subject": [
            put(each, {names_in(each)[0]: subject}) for each in facts if names_in(each)
        ],
    }
    return {name: str(rng.choice(found or [goal])) for name, found in choices.items()}


def for_conflict(question, rng, _):
    formulas = [parse_formula(text) for text in question.columns["statement_formulas"]]
    words, everyone = [set(predicates(each)) for each in formulas], range(len(formulas))
    sentences, facts = question.shown["premises"], [n for n in everyone if is_literal(formulas[n])]

    def touching(places):
        shared = set().union(*(words[n] for n in places))
        return [n for n in everyone if words[n] & shared]

    def settled(step, places):
        while (following := step(places)) != places:
            places = following
        return places

    def without_single_words(places):
        counts = Counter(word for n in places for word in words[n])
        return [n for n in places if all(counts[word] > 1 for word in words[n])]

    counts = Counter(word for each in words for word in each)
    parts = [settled(touching, [n]) for n in rng.sample(everyone, min(len(words), 20))]
    pruned = settled(without_single_words, list(everyone))
    by_overlap = sorted(everyone, key=lambda n: -min(counts[word] for word in words[n] or "="))
    choices = {
        "all statements": everyone,
        "all but one": rng.sample(everyone, len(words) - 1),
        "the last one and those that share a word with it": touching(everyone[-1:]),
        "a fact and those that share a word with it": touching([rng.choice(facts or everyone)]),
        "the largest group that shared words connect": max(parts, key=len),
        "those with the commonest word": [
            n for n in everyone if max(counts, key=counts.get) in words[n]
        ],
        "the three whose words recur most": by_overlap[:3],
        "the three shortest": sorted(everyone, key=lambda n: len(sentences[n]))[:3],
        "those left once words that occur once are dropped": pruned,
        "the same, less one": rng.sample(pruned, max(0, len(pruned) - 1)),
    }
    return {name: ", ".join(str(n + 1) for n in places) for name, places in choices.items()}


def mentioned(question):
    """The listed symbols whose words are in the sentence, in its order, as names and arities."""
    sentence, found = question.shown["sentence"].lower(), []
    for symbol, meaning in [*question.shown["predicates"], *question.shown["names"]]:
        stems = [w[: max(3, len(w) - 2)] for w in re.findall(r"\w{3,}", meaning.lower())]
        places = [sentence.find(stem) for stem in stems if stem not in ("has", "was", "the")]
        if places and min(places) >= 0:
            atom = parse_formula(symbol)
            is_name = (symbol, meaning) in question.shown["names"]
            found.append((places[-1], atom.name, -1 if is_name else len(atom.terms)))
    return [each[1:] for each in sorted(found)]


def commonest_shapes(questions):
    """By the arities of a formula's symbols, the commonest shape and the arity of each slot."""
    shapes = defaultdict(Counter)
    for question in questions:
        shape, symbols = shape_of(parse_formula(question.answer))
        arities = tuple(arity for _, arity in symbols)
        shapes[tuple(sorted(arities))][str(shape), arities] += 1
        shapes[None][str(shape), arities] += 1
    return {key: counts.most_common(1)[0][0] for key, counts in shapes.items()}


def for_translate(question, rng, shapes):
    atoms = [parse_formula(symbol) for symbol, _ in question.shown["predicates"]]
    listed = [(atom.name, len(atom.terms)) for atom in atoms]
    listed += [(name, -1) for name, _ in question.shown["names"]]
    said, sentence = mentioned(question), question.shown["sentence"].lower()

    def filled(entry, symbols):
        shape, arities = entry
        queues = {n: iter([s for s, arity in symbols if arity == n]) for n in arities}
        return shape.format(*(next(queues[arity], "p") for arity in arities))

    own = shapes.get(tuple(sorted(arity for _, arity in said)), shapes[None])
    *firsts, last = [f"{name}(x)" for name, arity in said if arity == 1] or ["p(x)"]
    both, either = " ∧ ".join(firsts) or "⊤", " ∨ ".join([*firsts[1:], last])
    denial = "¬" * bool(re.search(r"\b(no|not|nothing|neither)\b", sentence))
    return {
        "a tautology": f"∀x ({last} ∨ ¬{last})",
        "a contradiction": f"∃x ({last} ∧ ¬{last})",
        "the sentence itself": question.shown["sentence"],
        "the commonest shape, in the order of the list": filled(shapes[None], listed),
        "the commonest shape, in the order of the sentence": filled(shapes[None], said),
        "the commonest shape for so many symbols, in that order": filled(own, said),
        "all but the last imply the last": f"∀x ({both} → {last})",
        'the same, denied if there is a "no" or "not"': f"∀x ({both} → {denial}{last})",
        "the first implies one of the rest": f"∀x ({(firsts or [last])[0]} → {either})",
        "something has them all": f"∃x ({both} ∧ {last})",
    }


POLICIES = {"missing": for_missing, "conflict": for_conflict, "translate": for_translate}


def lazy_scores(name, dataset, most=None, tries=1):
    """The number of questions, the floor that `score` prints, and the score of each policy.

    It asks the `most` first questions of test, and learns the commonest shapes from those of train.
    """
    task, rng, wording = make_task(name), random.Random(0), dataset.manifest.wording

    def posed(split):
        pairs = pose_rows(task, dataset.read(split), wording)
        return list(itertools.islice((pair for pair in pairs if pair[1]), most))

    shapes = commonest_shapes(q for _, q in posed("train")) if name == "translate" else None
    asked, hits, credits = posed("test"), Counter(), {}
    for (problem, question), _ in itertools.product(asked, range(tries)):
        for policy, answer in POLICIES[name](question, rng, shapes).items():
            if (key := (problem.id, answer)) not in credits:
                record = record_of(task, problem, question)
                mark = task.grade(Reply(f"Answer: {answer}"), record, Rules())
                credits[key] = mark.credit if mark else 0
            hits[policy] += credits[key]
    floor = max(task.guessing([problem for problem, _ in asked]).values())
    return len(asked), floor, {policy: n / tries / len(asked) for policy, n in hits.items()}
