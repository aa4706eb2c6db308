"""Shell completion, made from the parsers."""

import argparse

import shtab

from kubevet.cli import console
from kubevet.cli.arguments import parser

_BY_METAVAR = {"PATH": shtab.FILE, "FILE": shtab.FILE, "[FORMAT=]FILE": shtab.FILE, "DIR": shtab.DIRECTORY}


def completion(shell: str) -> int:
    top = parser(with_options=True)
    _mark_paths(top)
    console.write(shtab.complete(top, shell) + "\n")
    return 0


def _mark_paths(command: argparse.ArgumentParser) -> None:
    for action in command._actions:
        if isinstance(action.choices, dict):
            for subcommand in action.choices.values():
                _mark_paths(subcommand)
        elif action.metavar in _BY_METAVAR:
            vars(action)["complete"] = _BY_METAVAR[str(action.metavar)]
