"""A curve's page, figures and numbers."""

from robomem.core.files import write_text
from robomem.report.curves.points import Curve, point_grid
from robomem.report.facts import DIALS, further_facts, stated_facts
from robomem.report.pages import write_page
from robomem.report.tables.formats import as_csv, plain


def write_curve(curve: Curve) -> None:
    from robomem.report.curves.figure import save_figure  # Matplotlib is slow to import

    svg, pdf, csv = (curve.report.with_suffix(suffix) for suffix in (".svg", ".pdf", ".csv"))
    save_figure(curve, svg, pdf)
    write_text(csv, as_csv(grid := point_grid(curve)))
    write_page(
        curve.report,
        "curve.html",
        curve=curve,
        figure=svg,
        downloads=[svg, pdf, csv],
        grid=grid,
        plain=plain,
        facts=curve_facts(curve),
    )


def curve_facts(curve: Curve) -> dict[str, str]:
    """What the scores depend on besides the policy and the value, with every value of each."""
    facts: dict[str, dict[str, None]] = {}
    for run in (point.run for point in curve.points):
        known, further = stated_facts(run), further_facts(run)
        dials = known[DIALS].split(", ")
        known[DIALS] = ", ".join(one for one in dials if not one.startswith(f"{curve.varied}="))
        for name, value in (known | {name: further[name] for name in ("Tasks", "Seeds")}).items():
            if value and name.lower() != curve.varied:
                facts.setdefault(name, {})[value] = None
    return {name: "; ".join(values) for name, values in facts.items()}
