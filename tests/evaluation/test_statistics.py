import itertools
import math

import numpy as np
import pytest
from evaluation.sample_runs import made_up_run
from scipy import stats

from robomem import compare
from robomem.evaluation.statistics import mcnemar_p_value, mean_over_tasks, wilson_interval
from robomem.evaluation.summary import summarise


@pytest.mark.parametrize("count", [1, 2, 6.4, 50])
@pytest.mark.parametrize("share", [0, 0.1, 0.625, 1])
def test_wilsons_bounds_are_where_the_score_test_just_rejects(share, count):
    pull = 1.959964**2 / count  # (share - p)² = pull * p * (1 - p)
    roots = sorted(np.roots([1 + pull, -2 * share - pull, share**2]))
    assert wilson_interval(share, count) == pytest.approx(roots, abs=1e-6)


@pytest.mark.parametrize("counts", [(0, 0), (1, 0), (3, 3), (2, 9), (40, 0), (600, 700)])
def test_mcnemar_is_twice_the_tail_of_a_fair_coin(counts):
    tail = sum(math.comb(sum(counts), k) for k in range(min(counts) + 1)) / 2 ** sum(counts)
    assert mcnemar_p_value(*counts) == pytest.approx(min(1, 2 * tail))


@pytest.mark.parametrize("counts", [(10, 10, 10), (20, 10, 3)])
@pytest.mark.parametrize("rates", [(0.5, 0.5, 0.5), (0.1, 0.5, 0.9), (0.97, 1, 0.9), (0, 0, 0.3)])
def test_the_interval_over_tasks_covers_the_truth(counts, rates):
    chances = [stats.binom.pmf(range(n + 1), n, p) for n, p in zip(counts, rates, strict=True)]
    coverage = 0
    for wins in itertools.product(*(range(n + 1) for n in counts)):
        tasks = [[1] * k + [0] * (n - k) for k, n in zip(wins, counts, strict=True)]
        _, (low, high) = mean_over_tasks(tasks)
        if low <= sum(rates) / 3 <= high:
            coverage += math.prod(chance[k] for chance, k in zip(chances, wins, strict=True))
    assert coverage > 0.93  # counts are whole numbers, so no interval covers exactly 95%


def test_the_interval_keeps_a_width_at_the_extremes():
    assert mean_over_tasks([[1] * 5] * 4) == (1, pytest.approx((0.8389, 1), abs=1e-4))
    assert mean_over_tasks([[0] * 5] * 4) == (0, pytest.approx((0, 0.1611), abs=1e-4))


def test_scores_are_averaged_per_task_and_errors_count(tmp_path):
    summary = summarise(made_up_run(tmp_path, {"2": [4], "3": [4, 2, 0, None], "7": [1]}))
    assert summary["tsr"] == pytest.approx((100 + 25 + 0) / 3)
    assert summary["csr"] == pytest.approx((100 + 37.5 + 25) / 3)
    assert (summary["episodes"], summary["errors"], summary["complete"]) == (6, 1, False)
    assert summary["by_category"]["sequence"]["tsr"] == pytest.approx(62.5)
    assert summary["by_task"]["3"]["outcomes"] == {"success": 1, "wrong_choice": 2, "error": 1}


def test_comparison_pairs_shared_tasks_and_seeds(tmp_path):
    first = made_up_run(tmp_path, {"2": [4, 4, 4, 0, 4, 4], "3": [4]})
    second = made_up_run(tmp_path, {"2": [0, 2, 0, 4, 4], "7": [0]})
    pair = compare(first, second)
    assert (pair.pairs, pair.only_first, pair.only_second, pair.cautions) == (5, 3, 1, [])
    assert (pair.tsr_gain, pair.csr_gain, pair.p_value) == pytest.approx((40, 30, 10 / 16))
    assert compare(first, first).p_value == 1

    second.settings.tasks["2"] = second.settings.tasks["2"].model_copy(update={"version": 9})
    assert compare(first, second).pairs == 0
    assert "Task 2 differs" in compare(first, second).cautions[0]
