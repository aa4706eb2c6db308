"""Loads all that the user pointed at, as units of manifests."""

import os
from collections.abc import Sequence

from kubevet.model.finding import Finding
from kubevet.model.manifest import Manifest, Target, Unit
from kubevet.model.settings import Settings
from kubevet.sources import rules
from kubevet.sources.discovery import Found, discover
from kubevet.sources.files import Unreadable, as_text, read_stdin, read_text
from kubevet.sources.ignore_files import ancestors, repository_root
from kubevet.sources.kustomize.tree import Kustomizations
from kubevet.sources.objects import Harvest, harvest
from kubevet.sources.rule_files import library_rules
from kubevet.sources.scope import duplicate_objects, settle_namespaces
from kubevet.syntax.stream import read_documents


class Inputs:
    def __init__(self) -> None:
        self.manifests: list[Manifest] = []
        self.units: list[Unit] = []
        self.targets: list[Target] = []
        self.findings: list[Finding] = []
        self.library_rules: list[Manifest] = []
        self.skipped = 0

    def add(self, unit: Unit, found: Harvest) -> None:
        self.manifests += found.manifests
        unit.manifests += found.manifests
        self.findings += found.findings
        self.skipped += found.skipped


def load_inputs(arguments: Sequence[str], settings: Settings) -> Inputs:
    found = discover(arguments, settings)
    tree = Kustomizations(settings)
    layers = tree.closure([entry.path for entry in found if entry.kind == "kustomize"])
    parts = {path for layer in layers for path in layer.listed}
    governed = {layer.folder for layer in layers} - {repository_root(settings.root) or settings.root}
    inputs = Inputs()
    folders: dict[str, Unit] = {}
    for entry in found:
        if entry.path in parts or entry.path == settings.config_file:
            continue
        if entry.kind in ("chart", "kustomize"):
            _render(entry, tree, settings, inputs)
            continue
        folder = os.path.dirname(entry.path)
        if folder not in folders:
            folders[folder] = Unit("files", settings.shown(folder) if folder else "-")
            inputs.units.append(folders[folder])
        result = _read(entry, folders[folder], settings)
        if not entry.is_named and governed and not governed.isdisjoint(ancestors(folder)):
            inputs.skipped += result.skipped
            inputs.findings += _unlisted(result)
        else:
            inputs.add(folders[folder], result)
    _load_libraries(inputs, settings)
    for order, manifest in enumerate(inputs.manifests):
        manifest.order = order
    settle_namespaces(inputs.manifests, settings.default_namespace)
    if not settings.allow_duplicates:
        inputs.findings += [finding for unit in inputs.units for finding in duplicate_objects(unit)]
    inputs.targets = [Target("default", inputs.units)]
    return inputs


def _load_libraries(inputs: Inputs, settings: Settings) -> None:
    """The files that a Library lists load only through it."""
    listed, files = library_rules(inputs.manifests, settings)
    if files:
        holders: list[Inputs | Unit] = [inputs, *inputs.units]
        for holder in holders:
            holder.manifests = [
                manifest for manifest in holder.manifests if manifest.origin.file not in files
            ]
        inputs.findings = [finding for finding in inputs.findings if finding.file not in files]
        inputs.findings += listed.findings
        inputs.library_rules = listed.manifests


def _render(entry: Found, tree: Kustomizations, settings: Settings, inputs: Inputs) -> None:
    from kubevet.sources.helm.render import render_chart
    from kubevet.sources.kustomize.render import build_root

    if entry.kind == "chart":
        unit, result = render_chart(entry.path, settings)
    elif (root := tree.at(entry.path)) and not root.is_component:
        unit, result = build_root(entry.path, tree, settings)
    else:
        return
    inputs.units.append(unit)
    inputs.add(unit, result)


def _read(entry: Found, unit: Unit, settings: Settings) -> Harvest:
    shown = "-" if entry.kind == "stdin" else settings.shown(entry.path)
    result = Harvest()
    try:
        if entry.kind == "stdin":
            text = as_text(read_stdin() if settings.stdin is None else settings.stdin)
        else:
            text = read_text(entry.path, allow_pipe=entry.is_named)
    except Unreadable as problem:
        if entry.is_named or problem.may_be_manifest:
            result.findings.append(problem.finding(shown))
        else:
            result.skipped = 1
        return result
    if entry.is_named or "kind" in text or "apiVersion" in text:
        return harvest(read_documents(shown, text), unit, is_meant=entry.is_named)
    result.skipped = 1
    return result


def _unlisted(result: Harvest) -> list[Finding]:
    places = [*(m.origin.locate(()) for m in result.manifests[:1]), *(f.location for f in result.findings)]
    message = "no kustomization lists this file, so it is not checked"
    return [Finding.at(rules.UNLISTED, place, message) for place in places[:1] if place]
