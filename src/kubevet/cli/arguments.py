"""The commands and their options. Most options go to the library under the same name."""

import argparse

from kubevet.model.rule_info import SEVERITIES
from kubevet.report.formats import FORMATS
from kubevet.version import VERSION

_EPILOG = "Exit status: 0 passed, 1 at least one error finding, 2 could not run."


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="kubevet", description="Checks Kubernetes configuration before it is applied.", epilog=_EPILOG
    )
    top.add_argument("--version", action="version", version=f"kubevet {VERSION}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (purpose, _) in COMMANDS.items():
        commands.add_parser(name, help=purpose, add_help=False)
    return top


def command_parser(name: str) -> argparse.ArgumentParser:
    """Only the command that runs has its options built."""
    purpose, groups = COMMANDS[name]
    command = argparse.ArgumentParser(prog=f"kubevet {name}", description=purpose, allow_abbrev=False)
    for add_options in groups:
        add_options(command)
    return command


def _paths(command: argparse.ArgumentParser) -> None:
    command.add_argument("paths", nargs="*", metavar="PATH", help="a file, folder, glob or - (default: .)")


def _configuration(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("configuration").add_argument
    add("--config", metavar="FILE", help="in place of ./kubevet.yaml")
    add("--rules", action="append", metavar="PATH", help="more rules of your own; repeatable")


def _input(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("input").add_argument
    add("--default-namespace", metavar="NAME", help="for objects that state none")


def _output(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("output").add_argument
    add("-f", "--format", choices=FORMATS, metavar="FORMAT", help=f"{', '.join(FORMATS)} (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="short for --format json")
    add("--sarif", dest="format", action="store_const", const="sarif", help="short for --format sarif")
    add(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="[FORMAT=]FILE",
        help="write to a file; repeatable",
    )
    add("-v", "--verbose", "--detailed", action="store_true", help="print every finding in full")
    add("--fail-on", choices=SEVERITIES, help="the lowest severity that fails the run (default: error)")


def _rule_list(command: argparse.ArgumentParser) -> None:
    command.add_argument("patterns", nargs="*", metavar="GLOB", help="list only the rules that match")
    command.add_argument("-f", "--format", choices=("text", "json"), default="text")
    command.add_argument("--json", dest="format", action="store_const", const="json", help="as JSON")


def _rule_name(command: argparse.ArgumentParser) -> None:
    command.add_argument("rule", metavar="RULE")


COMMANDS = {
    "check": ("run every check", (_paths, _configuration, _input, _output)),
    "rules": ("list each rule with its effective severity", (_rule_list, _configuration)),
    "explain": ("give a rule's reason, a failing example and the fix", (_rule_name, _configuration)),
}
