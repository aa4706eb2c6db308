"""Renders one release of a chart."""

import os
from collections.abc import Sequence

from kubevet.model.finding import Finding
from kubevet.model.manifest import Origin, Unit
from kubevet.model.settings import Settings
from kubevet.sources import rules, tools
from kubevet.sources.files import as_text
from kubevet.sources.objects import harvest
from kubevet.sources.plans import Release
from kubevet.syntax.location import Location
from kubevet.syntax.stream import read_documents


def render(release: Release, custom_apis: Sequence[str], settings: Settings) -> Unit:
    name = release.name or os.path.basename(release.chart)
    unit = Unit("chart", settings.shown(release.chart), package=name)
    unit.namespace = release.namespace or settings.default_namespace
    place = Location(f"{unit.path}/Chart.yaml", 1, 1)
    try:
        output = tools.run(
            ["helm", "template", "--include-crds", "-n", unit.namespace, "--", name, release.chart]
        )
    except tools.ToolError as error:
        unit.fail(Finding.at(rules.RENDER_FAILED, place, str(error)))
        return unit
    harvest(read_documents(unit.path, as_text(output)), unit, lambda *_: Origin(place.file)).add_to(unit)
    return unit
