"""Refuses a build whose files would keep Kustomize busy, or waiting, until the time limit."""

import os
from collections.abc import Iterator

from kubevet.model.finding import Finding
from kubevet.sources import rules
from kubevet.sources.files import Unreadable, may_have_aliases, refuse_endless
from kubevet.sources.kustomize import parts
from kubevet.sources.kustomize.tree import INCLUDES, NAMES_FILES, PATCHES, Kustomization, Kustomizations


def excesses(layer: Kustomization, tree: Kustomizations) -> Iterator[Finding]:
    named = [layer.path(written) for _, written in layer.entries((*INCLUDES, *NAMES_FILES))]
    for path in filter(os.path.exists, (layer.file, *named)):
        try:
            if not os.path.isdir(path):
                refuse_endless(os.stat(path))
        except Unreadable as problem:
            yield problem.finding(tree.settings.shown(path))
    aliased = [path for path in layer.included if may_have_aliases(tree.text(path))]
    resources = (part for path in aliased for part in parts.in_file(path, tree))
    for part in (*parts.read_by(layer, tree, PATCHES), *resources):
        if (fault := part.document.fault) and fault.is_limit:
            yield Finding.at(rules.LIMIT, part.locate_offset(fault.offset).without_excerpt(), fault.message)
