"""From the units of a repository to the clusters that GitOps makes of them."""

from kubevet.model.manifest import Target, Unit
from kubevet.sources.loader import Loader


def follow(units: list[Unit], loader: Loader) -> tuple[list[Target], list[Unit]]:
    """A target for each cluster's entry point, and those of `units` that are neither in one nor replaced."""
    return [], units
