"""Renders one release of a chart."""

import os
import re

from kubevet.model.fields import mapping, text
from kubevet.model.finding import Finding
from kubevet.model.manifest import Origin, Unit
from kubevet.model.settings import Settings
from kubevet.sources import rules, tools
from kubevet.sources.files import as_text, documents_of
from kubevet.sources.objects import Harvest, harvest
from kubevet.syntax.document import Document
from kubevet.syntax.location import Location
from kubevet.syntax.steps import Steps
from kubevet.syntax.stream import read_documents


def render_chart(folder: str, settings: Settings) -> tuple[Unit, Harvest]:
    def first(name: str) -> dict[str, object]:
        return mapping(next((d.value for d in documents_of(os.path.join(folder, name), name)), None))

    def origin_of(document: Document, base: Steps) -> Origin:
        source = re.match(r"# Source: [^/]+/(.*)", document.text)
        return Origin(settings.shown(os.path.join(folder, source[1] if source else "Chart.yaml")))

    chart = first("Chart.yaml")
    unit = Unit("chart", settings.shown(folder), package=text(chart.get("name")))
    unit.chart, unit.values = chart, first("values.yaml")
    command = ["helm", "template", "--include-crds", "-n", settings.default_namespace]
    try:
        output = tools.run([*command, "--", unit.package or "chart", folder])
    except tools.ToolError as error:
        failed = Harvest()
        place = Location(settings.shown(os.path.join(folder, "Chart.yaml")), 1, 1)
        failed.findings.append(Finding.at(rules.RENDER_FAILED, place, str(error)))
        return unit, failed
    return unit, harvest(read_documents(unit.path, as_text(output)), unit, origin_of, is_meant=True)
