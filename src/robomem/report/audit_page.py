"""The audit's table, as text for the terminal and as a page with a twin of each task."""

from collections.abc import Mapping

from robomem.evaluation.audit.checks import POLICIES, Audit, TaskAudit
from robomem.evaluation.summary import Score
from robomem.report.pages import write_page
from robomem.tasks.dials import format_dials

HEADINGS = (
    "oracle TSR",
    "blind TSR",
    "chance",
    "idle CSR",
    "random CSR",
    "steps",
    "decisions",
    "twins told",
    "cues read",
    "cue px",
    "hidden px",
)


def task_cells(audited: TaskAudit) -> list[str]:
    probe = audited.probe
    return [
        *_score_cells(audited.scores, probe.chance_rate, probe.decision_share),
        _percent(audited.leak_accuracy),
        _percent(audited.cue_accuracy),
        "-" if audited.least_cue_pixels is None else str(audited.least_cue_pixels),
        str(audited.most_hidden_pixels),
    ]


def overall_cells(audit: Audit) -> list[str]:
    """Accuracies are pooled over all twins, and the pixels are the worst task's."""
    probes = [audited.probe for audited in audit.tasks]
    twins = [twin for probe in probes for twin in probe.twins]
    count = sum(twin.observations for twin in twins)
    cues = [
        audited.least_cue_pixels for audited in audit.tasks if audited.least_cue_pixels is not None
    ]
    return [
        *_score_cells(audit.overall, audit.chance_rate, audit.decision_share),
        _percent(sum(twin.hits for twin in twins) / count if twins else None),
        _percent(sum(twin.hits_with_cue for twin in twins) / count if twins else None),
        str(min(cues, default="-")),
        str(max(audited.most_hidden_pixels for audited in audit.tasks)),
    ]


def sample_sizes(audit: Audit) -> str:
    counts = ", ".join(f"{name} {audit.overall[name].episodes}" for name in POLICIES)
    intervals = " and ".join(
        "{} {:.1f}-{:.1f}".format(name, *audit.overall[name].tsr_ci) for name in POLICIES[:2]
    )
    dials = ", ".join(
        dict.fromkeys(format_dials(audited.task.dial_values) for audited in audit.tasks)
    )
    setting = f"Dials: {dials}. " if dials.strip(", ") else ""
    return f"{setting}Executor: skills. Episodes: {counts}. 95% intervals of TSR: {intervals}."


def write_audit_page(audit: Audit) -> None:
    write_page(
        audit.report,
        "audit.html",
        audit=audit,
        headings=HEADINGS,
        task_cells=task_cells,
        overall=overall_cells(audit),
        sample_sizes=sample_sizes(audit),
    )


def _score_cells(
    scores: Mapping[str, Score], chance_rate: float, decision_share: float
) -> list[str]:
    return [
        f"{scores['oracle'].tsr:.1f}",
        f"{scores['blind'].tsr:.1f}",
        _percent(chance_rate),
        f"{scores['idle'].csr:.1f}",
        f"{scores['random'].csr:.1f}",
        f"{scores['oracle'].mean_steps:.0f}",
        _percent(decision_share),
    ]


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
