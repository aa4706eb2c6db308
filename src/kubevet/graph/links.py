"""Reads the table against one object, to find what it says about others."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from kubevet.graph.index import PODS
from kubevet.graph.table import Reference
from kubevet.model.fields import mapping, text, texts
from kubevet.model.kinds import group_kind
from kubevet.model.manifest import Manifest
from kubevet.model.selector import ADDED_BY_CONTROLLERS, Selector
from kubevet.syntax.steps import Steps


class Link(NamedTuple):
    """A field that names another object or, if `selector` is set, selects some."""

    reference: Reference
    steps: Steps
    kind: str
    namespace: str | None
    name: str
    selector: Selector | None = None
    namespaces: Sequence[str | None] = ()  # where a selector looks; None is everywhere


class _Branch:
    """The rows of one kind as a tree of fields, so that an object is walked once."""

    __slots__ = ("children", "rows")

    def __init__(self) -> None:
        self.rows: list[Reference] = []
        self.children: dict[str, _Branch] = {}


class LinkReader:
    def __init__(self, table: Iterable[Reference]) -> None:
        self.table = list(table)
        self._trees: dict[str, _Branch] = {}
        for row in self.table:
            branch = self._trees.setdefault(row.source, _Branch())
            for key in row.at.split("."):
                branch = branch.children.setdefault(key, _Branch())
            branch.rows.append(row)

    def links(self, manifest: Manifest) -> list[Link]:
        found: list[Link] | None = manifest.links
        if found is None:
            found = manifest.links = []
            if pod := manifest.pod:
                _walk(self._trees[PODS], pod.spec, pod.steps, manifest, found)
            if tree := self._trees.get(manifest.group_kind):
                _walk(tree, manifest.data, (), manifest, found)
        return found


def _walk(branch: _Branch, value: Any, steps: Steps, manifest: Manifest, found: list[Link]) -> None:
    if type(value) is list:
        for index, item in enumerate(value):
            _walk(branch, item, (*steps, index), manifest, found)
        return
    for row in branch.rows:
        if link := (_selection if row.selects else _naming)(row, value, steps, manifest):
            found.append(link)
    if type(value) is dict:
        for key, child in branch.children.items():
            if key in value:
                _walk(child, value[key], (*steps, key), manifest, found)


def _naming(row: Reference, value: Any, steps: Steps, manifest: Manifest) -> Link | None:
    kind, namespace = row.to, manifest.namespace
    if type(value) is dict:
        if row.when and value.get(row.when[0]) != row.when[1]:
            return None
        if row.kind:
            bare, _, group = kind.partition(".")
            kind = group_kind(group, text(value.get(row.kind)) or bare)
        namespace = text(value.get(row.namespace)) or namespace
        value, steps = value.get(row.name), (*steps, row.name)
    return Link(row, steps, kind, namespace, value) if value and type(value) is str else None


def _selection(row: Reference, value: Any, steps: Steps, manifest: Manifest) -> Link | None:
    if type(value) is not dict:
        return None
    selector = Selector.parse(value)
    if manifest.group_kind == "Service" and (not selector or manifest.spec.get("type") == "ExternalName"):
        return None
    if row.to == PODS:
        selector = selector.without(ADDED_BY_CONTROLLERS)
    scope = mapping(manifest.spec, "namespaceSelector")
    namespaces: Sequence[str | None] = texts(scope.get("matchNames")) or [manifest.namespace]
    if scope.get("any") is True:
        namespaces = [None]
    return Link(row, steps, row.to, manifest.namespace, "", selector, namespaces)
