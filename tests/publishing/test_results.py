import csv
import io
import itertools
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from scipy.stats import binomtest, ttest_rel

import robomem
from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.evaluation.protocols import PROTOCOLS
from robomem.results import figures, studies
from robomem.submissions.claims import run_departures

ROOT = Path(__file__).parents[2]


@pytest.fixture
def kept(protocols, runs, tmp_path, monkeypatch):
    """A folder of results, which stands in for the shipped one."""
    for name in ("oracle", "blind"):
        studies.keep(runs[name], f"tiny/{name}", tmp_path)
    load = partial(studies.load_study, folder=tmp_path)
    monkeypatch.setattr("robomem.api.results.load_study", load)
    return tmp_path


def changed(run, **fields):
    policy = run.settings.policy.model_copy(update=fields)
    return replace(run, settings=run.settings.model_copy(update={"policy": policy}))


def test_the_figures_in_the_readme_and_the_docs_are_up_to_date():
    assert figures.rewrite(ROOT, is_check=True) == [], "Run `make figures`."
    # The labelling model's accuracy is of frames, and so the only figure that no episode backs.
    assert [page.name for page, _ in figures.typed_intervals(ROOT)] == ["datasets.md"]


def test_the_shipped_baselines_are_whole_runs_of_todays_protocols():
    rows = [entry for name in PROTOCOLS for entry in studies.load_study(name).values()]
    assert rows
    for run in (run for entry in rows for run in entry.runs):
        settings = run.settings.model_dump(mode="json")
        assert not run_departures(settings, run.settings.policy, run.results), "Run `make results`."


def test_quick_ranks_the_baselines_as_the_long_suites_do():
    """Wherever either suite tells two methods apart, `quick` has them in the same order.

    It mixes the two suites, so where they disagree it cannot follow both, and may show a tie.
    """
    quick, told_apart = studies.load_study("quick"), 0
    suites = map(studies.load_study, ("arena-sample", "endurance-sample"))

    def differ(study, *names):
        return robomem.compare(*(study[name].runs[0] for name in names)).p_value < 0.05

    for study, other in itertools.permutations(suites):
        for better, worse in itertools.combinations([one for one in study if one in quick], 2):
            if not differ(study, better, worse):
                continue
            is_in_order = quick[better].headline > quick[worse].headline
            is_disputed = other[better].headline < other[worse].headline
            assert is_in_order or (is_disputed and not differ(quick, better, worse)), better
            told_apart += is_in_order
    assert told_apart


def test_a_table_tests_a_run_against_each_baseline(kept, runs):
    mine = runs["blind"]
    rows = list(csv.DictReader(io.StringIO(robomem.table(mine, "csv", baselines=True))))
    assert [row["Method"] for row in rows] == ["blind", "baseline oracle", "baseline blind"]
    lost = sum(not episode.success for episode in mine.episodes)
    assert [row["Lead"] for row in rows] == ["", str(-25.0 * lost), "0.0"]
    assert float(rows[1]["p"]) == pytest.approx(binomtest(0, lost).pvalue)
    assert float(rows[1]["p"]) == pytest.approx(robomem.compare(mine, runs["oracle"]).p_value)


@pytest.mark.parametrize(("form", "sign"), [("text", "--  --"), ("latex", r"\toprule")])
def test_the_command_in_other_formats(kept, runs, capsys, form, sign):
    assert main(["table", str(runs["oracle"].path), "--baselines", "--format", form]) == 0
    assert sign in (printed := capsys.readouterr().out) and "baseline blind" in printed


def test_tracks_and_protocols_are_never_pooled(kept, runs):
    learned = changed(runs["oracle"], executor="flow")
    with pytest.warns(UserWarning, match="No baselines ship for tiny-v1 on the track end-to-end"):
        table = robomem.table(learned, baselines=True)
    assert "No baselines ship" in table and "baseline oracle" not in table
    for other in (learned, runs["span"]):
        with pytest.raises(InputError, match="one protocol and track"):
            robomem.table([runs["blind"], other], baselines=True)
    free = replace(learned, settings=learned.settings.model_copy(update={"protocol": None}))
    with pytest.raises(InputError, match="not played under a protocol"):
        robomem.table(free, baselines=True)


def test_training_seeds_share_a_row_and_other_runs_do_not(kept, runs):
    for seed, name in enumerate(("oracle", "blind")):
        run = changed(runs[name], name="oracle", recipe="default", training_seed=seed)
        results = [one.model_copy(update={"privileged": []}) for one in run.results]
        studies.keep(replace(run, results=results), f"seeds/gru+{seed}", kept)
    (row,) = studies.load_study("seeds", kept).values()
    assert row.estimate().value == (100 + runs["blind"].tsr) / 2 and row.estimate().spread
    studies.keep(runs["blind"], "seeds/gru+2", kept)
    with pytest.raises(InputError, match="more than their training seed"):
        studies.load_study("seeds", kept)


def test_a_gain_is_paired_by_episode(kept, runs):
    oracle, blind = (
        [100 * one.success for one in sorted(runs[name].results, key=lambda one: one.key)]
        for name in ("oracle", "blind")
    )
    low, high = ttest_rel(oracle, blind).confidence_interval()
    text = figures.with_figures("<!-- figure: gain tiny/oracle blind --><!-- end -->", kept)
    assert f">{100 - runs['blind'].tsr:+.1f} ({low:+.1f} to {high:+.1f})<" in text


def test_only_a_whole_run_of_the_protocol_is_kept_as_its_baseline(kept, runs):
    for run, name, cause in [
        (runs["span"], "tiny/span", "not played under the protocol tiny-v1"),
        (replace(runs["blind"], results=runs["blind"].results[1:]), "tiny/part", "lacks 1"),
        (runs["blind"], "../blind", "STUDY/NAME"),
    ]:
        with pytest.raises(InputError, match=cause):
            studies.keep(run, name, kept)


def test_a_figure_that_is_out_of_date_is_found_and_rewritten(kept):
    example = "```\n<!-- figure: as a page shows one -->\n```\n"
    marked = "It has <!-- figure: {} -->{}<!-- end -->, and had 3 (1-9).\n".format
    (page := kept / "README.md").write_text(example + marked("tsr tiny/oracle 7", "99 (98-100)"))
    assert figures.rewrite(kept, True, kept) == [page] and "99" in page.read_text()
    assert figures.rewrite(kept, False, kept) == [page] and not figures.rewrite(kept, True, kept)
    assert page.read_text() == example + marked("tsr tiny/oracle 7", "100 (34-100)")
    assert list(figures.typed_intervals(kept)) == [(page, 1)]
    assert "| oracle " in figures.with_figures(marked("table tiny task", ""), kept)
    for text, cause in [
        (marked("tsr tiny/orcale", ""), "Did you mean 'oracle'"),
        (marked("span tiny/oracle", ""), "has no span"),
        (marked("table other", ""), "Unknown study"),
        ("<!-- figure: protocols -->\nProse.\n" + marked("protocols", ""), "both marks"),
    ]:
        with pytest.raises(InputError, match=cause):
            figures.with_figures(text, kept)
