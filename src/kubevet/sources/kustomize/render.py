"""Builds one Kustomize root."""

from kubevet.model.fields import mapping
from kubevet.model.finding import Finding
from kubevet.model.manifest import Origin, Unit
from kubevet.model.settings import Settings
from kubevet.sources import rules
from kubevet.sources.kustomize import guard, wrapper
from kubevet.sources.kustomize.tree import Kustomizations
from kubevet.sources.objects import harvest
from kubevet.sources.plans import Build
from kubevet.syntax.document import Document
from kubevet.syntax.stream import split_yaml


def build(plan: Build, tree: Kustomizations, settings: Settings) -> Unit:
    unit = Unit("kustomize", settings.shown(plan.folder), package=settings.shown(plan.folder))
    unit.namespace = plan.namespace
    top = wrapper.wrapper_of(plan, tree)
    layers = [top, *tree.closure(top.included)]
    if refused := guard.refusal(layers, tree):
        unit.fail(refused)
        return unit
    output = wrapper.run(plan, layers, tree)
    if output.error:
        unit.fail(Finding.at(rules.RENDER_FAILED, top.locate(()), output.error))
        return unit
    rewrite = plan.rewrite or str
    documents = [Document(unit.path, rewrite(each.text)).parse() for each in split_yaml("", output.text)]
    files = {}
    for document in documents:
        note = mapping(document.value, "metadata", "annotations").pop("config.kubernetes.io/origin", ": ")
        files[document] = settings.shown(output.source(note.split("\n")[0].partition(": ")[2]))
    harvest(documents, unit, lambda document, base: Origin(files[document]), is_meant=True).add_to(unit)
    return unit
