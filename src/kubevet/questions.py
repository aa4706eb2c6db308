"""What the library can say about the input, other than a report."""

from typing import Any

from kubevet.model.answer import Answer, Match
from kubevet.run import Paths, Run


def query(expression: str, paths: Paths = ".", **options: Any) -> Answer:
    """What a Kubik query finds, with the values of Secrets redacted. The options are those of `check`."""
    from kubevet.checks.kubik.question import answer

    run = Run(paths, **options)
    items = answer(expression, run.clusters, run.settings.namespaces)
    matches = [
        Match(run.scrub.within(item.config), item.manifest.origin.locate(item.steps)) for item in items
    ]
    return Answer(matches, run.input_errors())
