from logicgen.strategies import Puzzle, from_puzzle

COLOURS = ["red", "green", "blue", "white", "amber", "pink", "violet", "yellow"]


def draw(rng, options):
    lamps, premises, formulas = rng.sample(COLOURS, 6), [], []
    for _ in range(5):
        (a, b, c), lit = rng.sample(lamps, 3), rng.between(1, 2)
        premises.append(f"The number of lit lamps among the {a}, {b} and {c} ones is {lit}.")
        formulas.append(f"#({a}, {b}, {c}) = {lit}")
    return Puzzle(premises, formulas, "Which lamps are lit? List their colours, with commas.")


STRATEGY = from_puzzle(draw, name="lamps", summary="Lamps that are counted in threes.")
