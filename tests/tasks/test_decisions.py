import numpy as np
import pytest
from driving import driving

from robomem.tasks.catalog import select_tasks
from robomem.tasks.decisions import Decisions, PlanStep
from robomem.tasks.evidence import EvidenceTracker
from robomem.tasks.guessing import Guesser
from robomem.tasks.twins.chance import exact_chance
from robomem.tasks.variants import variants_of


def decisions_of(task):
    return Decisions(variants_of(select_tasks(names=[task])[0]))


def best_count(pours):
    """Pouring with probability p succeeds with p^n (1 - p), which peaks at p = n / (n + 1)."""
    return pours**pours / (pours + 1) ** (pours + 1)


@pytest.mark.parametrize(
    ("task", "chance"),
    [
        ("1", 1 / 3),
        ("11", 1 / 2),
        # The right drawer, and p (1 - p) for shutting it once and filling it once.
        ("12", 1 / 3 * 1 / 4),
        ("20", 1 / 2 * 1 / 4),
        ("7", np.mean([best_count(pours) for pours in range(1, 5)])),
    ],
)
def test_the_chance_rate_matches_a_calculation_by_hand(task, chance):
    assert exact_chance(decisions_of(task).variants) == pytest.approx(chance, abs=1e-6)


def test_the_chance_rate_of_a_transfer_matches_the_best_of_all_fixed_rules():
    decisions = decisions_of("25")
    paths = [
        [(decisions.view(PlanStep(n, at)), decisions.motion(PlanStep(n, at))) for at in range(4)]
        for n in range(4)
    ]
    subsets = [[path for bit, path in enumerate(paths) if mask >> bit & 1] for mask in range(16)]
    steps = [({step for path in subset for step in path}, len(subset)) for subset in subsets]
    best = max(size for taken, size in steps if len(taken) == len(dict(taken)))
    assert exact_chance(decisions.variants) == pytest.approx(best / 4)


def test_the_decisions_of_the_drawer_search():
    decisions = decisions_of("4")
    variant = decisions.variants[1]
    assert variant.hidden == {"occupied": "middle drawer"}
    assert [str(variant.plan[at]) for at in decisions.positions(1)] == [
        "open top drawer",
        "open middle drawer",
        "close middle drawer",
        "open bottom drawer",
        "open middle drawer",
        "pick butter",
    ]


def test_blind_guesses_evenly_and_only_at_decisions():
    with driving("1", basket="left basket") as driver:
        planner, guesses = Guesser(driver.env, 0), []
        while driver.env.next_subtask() != driver.env.episode.plan[3]:
            assert planner.subtask() == str(driver.env.next_subtask())
            driver.step(driver.executor.act(planner.subtask()))
        for seed in range(300):
            planner = Guesser(driver.env, seed)
            guesses.append(planner.subtask())
    _, counts = np.unique(guesses, return_counts=True)
    assert len(counts) == 3 and counts.min() > 75


def record(driver):
    snapshots, tracker = [], EvidenceTracker(driver.env)
    while not driver.ending:
        snapshots.append(driver.sim.snapshot())
        tracker.observe(is_frame=driver.env.steps % 4 == 0)
        driver.step(driver.executor.act(str(driver.env.next_subtask())))
    return snapshots, tracker.decisions


def test_a_lamp_is_evidence_exactly_while_a_rendering_shows_it():
    with driving("1", basket="right basket") as driver:
        snapshots, (decision,) = record(driver)
        (piece,) = decision.pieces
        for step in range(0, decision.step, 24):
            red, green, _ = driver.sim.render("scene", 96, snapshots[step]).transpose(2, 0, 1)
            drawn = ((green > 220) & (red < 160)).sum() >= 20
            assert drawn == any(start <= step < stop for start, stop in piece.visible)


def test_every_pour_is_evidence_for_stopping():
    with driving("7", count="three times") as driver:
        _, decisions = record(driver)
    spans = [piece.visible for piece in decisions[-1].pieces]
    assert len(spans) == 3
    for before, after, visible in zip(decisions[:-1], decisions[1:], spans, strict=True):
        assert before.step < visible[0][0] < visible[-1][1] <= after.step
