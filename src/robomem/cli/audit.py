"""`robomem audit`."""

from robomem.api.audit import AuditOptions, audit
from robomem.cli.common import conclude, new_table, print_table
from robomem.report.audit_page import HEADINGS, overall_cells, sample_sizes, task_cells


def main(options: AuditOptions) -> int:
    """Check that tasks need memory and cannot be gamed. It exits with 1 if a check fails."""
    result = audit(options)
    table = new_table("Task", numbers=tuple(heading.replace(" ", "\n") for heading in HEADINGS))
    table.padding = 0
    for audited in result.tasks:
        table.add_row(audited.task.id, *task_cells(audited))
    table.add_section()
    table.add_row("all", *overall_cells(result), style="bold")
    print_table(table)
    print(sample_sizes(result))
    if not result.problems:
        print("Every check passes.")
    return conclude(result.report, result.problems)
