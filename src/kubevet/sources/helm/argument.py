"""A chart as the command line names it."""

from kubevet.model.settings import Settings
from kubevet.sources.plans import Release


def release_of(argument: str, settings: Settings) -> Release | None:
    """None if the argument is not the `@helm@` form, a chart's path with suffixes, or a packaged chart."""
    return None
