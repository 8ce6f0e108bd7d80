"""`robomem table`."""

from robomem.api.results import TableOptions, table


def main(options: TableOptions) -> None:
    """Print a table of scores. Runs that differ only in their training seed share a row."""
    print(table(options), end="")
