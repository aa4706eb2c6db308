"""Builds one Kustomize root."""

from kubevet.model.finding import Finding
from kubevet.model.manifest import Origin, Unit
from kubevet.model.settings import Settings
from kubevet.sources import rules, tools
from kubevet.sources.files import as_text
from kubevet.sources.kustomize.tree import Kustomizations
from kubevet.sources.objects import harvest
from kubevet.sources.plans import Build
from kubevet.syntax.location import Location
from kubevet.syntax.stream import read_documents


def build(plan: Build, tree: Kustomizations, settings: Settings) -> Unit:
    unit = Unit("kustomize", settings.shown(plan.folder), package=settings.shown(plan.folder))
    unit.namespace = plan.namespace
    layers = tree.closure([plan.folder])
    command = ["kustomize", "build"] if tools.is_installed("kustomize") else ["kubectl", "kustomize"]
    try:
        for layer in layers:
            for _, written in layer.remote:
                raise tools.ToolError(f"{written} is remote")
        output = tools.run([*command, plan.folder])
    except tools.ToolError as error:
        unit.fail(Finding.at(rules.RENDER_FAILED, Location(layers[0].file, 1, 1), str(error)))
        return unit
    documents = read_documents(unit.path, as_text(output))
    harvest(documents, unit, lambda document, base: Origin(layers[0].file), is_meant=True).add_to(unit)
    return unit
