"""The commands that answer a question about the input."""

from typing import Any

import kubevet
from kubevet.cli import console
from kubevet.cli.arguments import input_paths
from kubevet.report.answer import render_answer


def query(expression: str, format: str, **options: Any) -> int:
    answer = kubevet.query(expression, input_paths(options), **options)
    console.write(render_answer(answer, format))
    for failure in answer.failures:
        console.complain("error", failure)
    return 2 if answer.failures else 0
