"""`robomem export`"""

from robomem.api.exporting import ExportOptions, export


def main(options: ExportOptions) -> None:
    """Convert a dataset. Repeat the command to resume it."""
    made = export(options)
    ending = "" if options.format == "rlds" else f", with {made.keyframes} keyframes"
    print(f"{made.path} holds {made.episodes} episodes in the {options.format} format{ending}.")
