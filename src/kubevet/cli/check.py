"""The commands that make a report."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import kubevet
from kubevet.cli import console
from kubevet.cli.arguments import input_paths
from kubevet.cli.progress import progress_bar
from kubevet.errors import KubevetError, UsageError
from kubevet.model.report import Report
from kubevet.report.formats import FORMATS


def check(**options: Any) -> int:
    return _report(kubevet.check, **options)


def lint(**options: Any) -> int:
    return _report(kubevet.lint, **options)


def _report(
    run: Callable[..., Report],
    format: str | None,
    output: list[str],
    verbose: bool,
    **options: Any,
) -> int:
    destinations = _destinations(format, output)
    try:
        # A rule's print() must not end up in the report.
        with redirect_stdout(sys.stderr), progress_bar() as progress:
            report = run(input_paths(options), progress=progress, **options)
    except KubevetError as error:
        report = Report()
        report.failures.append(str(error))
        destinations = [(name, file) for name, file in destinations if name != "text" or file]
    for notice in report.notices:
        console.complain("warning", notice)
    for name, file in destinations:
        text = kubevet.render(report, name, verbose=verbose, colour=not file and console.wants_colour())
        if file:
            with open(file, "w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
                stream.write(text)
        else:
            console.write(text)
    for failure in report.failures:
        console.complain("error", failure)
    return report.exit_code


def _destinations(format: str | None, outputs: list[str]) -> list[tuple[str, str | None]]:
    """Each format with its file. None is standard output, which a bare FILE takes the place of."""
    files: list[tuple[str, str | None]] = []
    replaces_stdout = False
    for output in outputs:
        name, sign, file = output.partition("=")
        if not sign or not name.isalpha():
            name, file, replaces_stdout = format or _by_suffix(output), output, True
        if name not in FORMATS or not file:
            raise UsageError(f"--output {output}: give FILE or FORMAT=FILE, with one of {', '.join(FORMATS)}")
        replaces_stdout |= file == "-"
        files.append((name, None if file == "-" else file))
    # Files go first, so that a closed pipe loses none of them.
    return sorted(files, key=lambda pair: not pair[1]) + (
        [] if replaces_stdout else [(format or "text", None)]
    )


def _by_suffix(file: str) -> str:
    suffix = file.rpartition(".")[2].lower()
    return suffix if suffix in FORMATS else "text"
