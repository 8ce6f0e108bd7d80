"""The `robomem` command. Each subcommand is the `main` function of a module beside this one."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import tyro

from robomem import __version__
from robomem.core.errors import RobomemError, unknown_choice

# name: (module, summary). A module's `main` returns its exit code, or None for success.
COMMANDS = {
    "demo": ("demo", "Score a policy with memory and one without, and write a report"),
    "tasks": ("tasks", "List the tasks of a suite"),
    "eval": ("evaluate", "Score a policy"),
    "report": ("report", "Write the HTML report of a run, or compare several runs"),
    "audit": ("audit", "Check that tasks need memory and cannot be gamed"),
    "replay": ("replay", "Re-simulate a run's saved actions and check its scores"),
    "decompose": ("decompose", "Let a vision-language model propose the plan of a new task"),
    "generate": ("generate", "Make demonstrations"),
    "annotate": ("annotate", "Find the keyframes of a dataset's episodes"),
    "export": ("export", "Convert a dataset to LeRobot, HDF5, RLDS or MemER's fine-tuning format"),
    "train": ("train", "Train a planner or an executor on demonstrations"),
    "score": ("score", "Score a planner's subtasks on recorded episodes"),
    "merge": ("merge", "Average the weights of a pretrained checkpoint and a fine-tuned one"),
    "sheet": ("sheet", "Print a task's protocol sheet, for trials on a robot"),
    "run": ("run", "Run a policy on a robot in real time, and mark its trials"),
    "serve": ("serve", "Serve a policy to openpi clients, with a memory for each"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    name, *options = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return _run(name, options)
    except RobomemError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130


def _run(name: str, options: list[str]) -> int:
    if name in ("-h", "--help"):
        print(_usage())
        return 0
    if name == "--version":
        print(f"robomem {__version__}")
        return 0
    if name not in COMMANDS:
        raise unknown_choice("command", name, COMMANDS)
    command = import_module(f"robomem.cli.{COMMANDS[name][0]}").main
    config = (tyro.conf.FlagCreatePairsOff,)
    return tyro.cli(command, args=options, prog=f"robomem {name}", config=config) or 0


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _usage() -> str:
    commands = [f"  {name:<10} {summary}" for name, (_, summary) in COMMANDS.items()]
    ending = "`robomem COMMAND --help` lists a command's options."
    return "\n".join(["usage: robomem COMMAND [OPTIONS]", "", *commands, "", ending])
