import csv
import json
import re

import pytest

import robomem
from robomem.cli.main import main
from robomem.report.curves.figure import save_figure

WHERE = {"suite": "endurance", "tasks": ["where"], "episodes": 1, "seed": 50}
DIALS = {"load": 1, "distractors": 0}


class Latest:
    def __init__(self, capacity):
        self.capacity = capacity

    def reset(self):
        self.frames = []

    def add(self, frame):
        self.frames.append(frame)

    def recall(self, prompt):
        return self.frames[::-1][: self.capacity]


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    out, dials = tmp_path_factory.mktemp("curve"), DIALS | {"delay": 10}
    return WHERE | {"policy": "perfect-reader", "memory": Latest, "dials": dials, "out": out}


@pytest.fixture(scope="module")
def curve(options):
    return robomem.curve({"capacity": [200, 1]}, **options)


def test_each_value_is_a_run_and_a_point(curve):
    small, large = curve.points
    assert (small.policy, small.value, large.value) == (large.policy, 1, 200)
    assert "Latest" in small.policy and "capacity" not in small.policy
    assert (small.run.evidence_kept, large.run.evidence_kept, large.run.tsr) == (0, 100, 100)
    assert 0 < small.chance == large.chance <= 50 and small.call_ms > 0

    with (curve.path / "curve.csv").open() as file:
        numbers = [(row["capacity"], row["Evidence kept"]) for row in csv.DictReader(file)]
    assert numbers == [("1", "0.0"), ("200", "100.0")]
    assert (curve.path / "curve.pdf").read_bytes().startswith(b"%PDF")
    assert "Evidence kept (%)" in (curve.path / "curve.svg").read_text()
    assert "delay=10, distractors=0, load=1" in curve.report.read_text()

    summary = json.loads((large.run.path / "summary.json").read_text())
    assert summary["settings"]["dials"] == {"where": DIALS | {"delay": 10}}
    assert summary["privileged"] == ["perfect-reader", "skills"]
    assert summary["most_frames_shown"] == large.run.episodes[0].most_frames_shown > 9
    assert "Evidence kept</dt><dd>100.0%" in large.run.report.read_text()


def test_a_repeat_plays_nothing_and_keeps_the_other_points(curve, options):
    journal = (curve.points[0].run.path / "episodes.jsonl").stat().st_mtime_ns
    again = robomem.curve({"capacity": [1]}, **options)
    assert [point.value for point in again.points] == [1, 200]
    assert (again.points[0].run.path / "episodes.jsonl").stat().st_mtime_ns == journal
    with pytest.raises(robomem.InputError, match="seed: was 50, now 51"):
        robomem.curve({"capacity": [1]}, **options | {"seed": 51})


def test_a_name_stays_text_in_the_figure(curve, tmp_path):
    name = r"_$\nonsense$ <b>"
    points = [type(point)(**vars(point) | {"policy": name}) for point in curve.points]
    save_figure(type(curve)(tmp_path, "capacity", points), tmp_path / "figure.svg")
    assert r"_$\nonsense$ &lt;b&gt;" in (tmp_path / "figure.svg").read_text()


@pytest.mark.filterwarnings("error")
def test_several_lines_of_one_point_fit_in_the_figure(curve, tmp_path):
    point = curve.points[1]
    points = [type(point)(**vars(point) | {"policy": name}) for name in "abcdefg"]
    save_figure(type(curve)(tmp_path, "capacity", points), tmp_path / "figure.svg")
    width = re.search(r'width="([\d.]+)pt"', (tmp_path / "figure.svg").read_text())[1]
    assert float(width) < 800


def test_a_line_that_one_panel_lacks_leaves_the_panels_as_they_are(curve, tmp_path):
    def panel_widths(call_ms):
        changes = {"policy": "other", "call_ms": call_ms}
        points = [*curve.points, *(type(one)(**vars(one) | changes) for one in curve.points)]
        save_figure(type(curve)(tmp_path, "capacity", points), tmp_path / "figure.svg")
        widths = re.findall(
            r'<rect x="\S+" y="\S+" width="([\d.]+)"', (tmp_path / "figure.svg").read_text()
        )
        return [float(width) for width in widths]

    assert min(panel_widths(None)) == pytest.approx(
        min(panel_widths(curve.points[0].call_ms)), rel=0.1
    )


def test_the_command_varies_a_dial_for_several_policies(tmp_path, capsys):
    line = "curve --suite endurance --tasks where --vary load=1,2 --dials delay=10 --episodes 1"
    line += f" --policy oracle --policy idle --max-steps 2 --workers 1 --out {tmp_path}"
    assert main(line.split()) == 0
    runs = [robomem.load_run(path) for path in sorted(tmp_path.glob("*/load=*"))]
    played = [
        (run.settings.policy.name, run.settings.tasks["where"].dial_values["load"]) for run in runs
    ]
    assert played == [("idle", 1), ("idle", 2), ("oracle", 1), ("oracle", 2)]
    assert "Chance" in capsys.readouterr().out

    assert main(line.replace("load=1,2", "load=3").replace("episodes 1", "episodes 2").split()) == 0
    with (tmp_path / "curve.csv").open() as file:
        assert [row["Episodes"] for row in csv.DictReader(file)] == ["1", "1", "2"] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--vary delay=15,9999 --policy oracle", "goes from 10 to 3600"),
        ("--vary dealy=15 --policy oracle", "Did you mean 'delay'"),
        ("--vary delay=15,load=2 --policy oracle", "one name and whole numbers"),
        ("--vary delay=15,15 --policy oracle", "given twice"),
        ("--vary delay=15 --dials delay=20 --policy oracle", "leave it out of --dials"),
        ("--vary delay=15", "at least one --policy"),
        ("--vary delay=15 --policy oracle,oracle", "only once"),
        ("--vary delay=15 --policy oracle,blnid", "Did you mean 'blind'"),
        ("--vary capacity=2 --policy oracle", "memory"),
    ],
)
def test_a_mistake_is_refused_before_any_point_is_played(line, message, tmp_path, capsys):
    arguments = ["curve", "--suite", "endurance", "--tasks", "where", *line.split()]
    assert main([*arguments, "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
