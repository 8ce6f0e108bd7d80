import re

from robomem.jobs.folder import OutputFolder
from robomem.report.training_page import write_training_page


def test_each_curve_fills_its_plot_whatever_its_sign(tmp_path):
    folder = OutputFolder(tmp_path)
    for step, value in ((1, 2.0), (2, 1.0)):
        figures = {"positive": value, "negative": -value, "both": 2 * value - 3, "zero": 0.0}
        folder.append({"stage": "expert", "step": step, "figures": figures})
    page = write_training_page(folder, "flow").read_text()
    heights = re.findall(r'points="150.0,(\S+) 300.0,(\S+) "', page)
    assert [tuple(map(float, pair)) for pair in heights] == [
        (0, 60),
        (120, 60),
        (0, 120),
        (120, 120),
    ]
