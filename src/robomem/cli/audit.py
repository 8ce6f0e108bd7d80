"""`robomem audit`."""

import zlib
from pathlib import Path

from robomem.api.options import task_names
from robomem.cli.common import new_table, print_table
from robomem.cli.evaluate import conclude
from robomem.core.conventions import EVALUATION_SEEDS
from robomem.evaluation.audit.checks import audit
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.report.audit_page import (
    HEADINGS,
    overall_cells,
    sample_sizes,
    task_cells,
    write_audit_page,
)
from robomem.tasks.catalog import select_tasks
from robomem.tasks.conditions import Conditions
from robomem.tasks.dials import parse_dials


def main(
    *,
    suite: str = "arena",
    tasks: str | None = None,
    dials: str | None = None,
    split: str = "standard",
    detail: str = "fast",
    episodes: int = 20,
    seed: int = EVALUATION_SEEDS.start,
    workers: int = DEFAULT_WORKERS,
    out: Path | None = None,
) -> int:
    """Check that tasks need memory and cannot be gamed. It exits with 1 if a check fails.

    Args:
        suite: The suite of tasks.
        tasks: Ids or YAML files, such as 4,7,mine.yaml. The whole suite if left out.
        dials: Settings of the tasks' dials, such as delay=600,load=2.
        split: The looks and wording: a split's name, or a look's YAML file.
        detail: fast, or full for real meshes, shadows and smooth edges.
        episodes: Seeds for oracle, blind and the leak test: at least 8. random gets a quarter.
        seed: The first seed.
        workers: Worker processes.
        out: The folder for results. If left out, one under runs/ that is named after the settings.
    """
    chosen = select_tasks(suite, task_names(tasks), parse_dials(dials))
    conditions = Conditions.parse(split, detail)
    described = [*chosen, *([] if conditions.is_default else [conditions])]
    settings = repr([episodes, seed, *(one.model_dump_json() for one in described)])
    out = out or Path("runs", f"audit-{zlib.crc32(settings.encode()):08x}")
    result = audit(chosen, episodes, seed, workers, out, conditions)

    table = new_table("Task", numbers=tuple(heading.replace(" ", "\n") for heading in HEADINGS))
    table.padding = 0
    for one in result.tasks:
        table.add_row(one.task.id, *task_cells(one))
    table.add_section()
    table.add_row("all", *overall_cells(result), style="bold")
    print_table(table)
    print(sample_sizes(result))
    problems = [f"Task {one.task.id}: {text}." for one in result.tasks for text in one.problems]
    for one in result.tasks:
        for note in one.notes:
            print(f"Note on task {one.task.id}: {note}.")
    if not problems:
        print("Every check passes.")
    return conclude(write_audit_page(result, out), problems)
