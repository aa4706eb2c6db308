"""The links of one target, followed in both directions."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from kubevet.graph.index import PODS, Index
from kubevet.graph.links import Link, LinkReader
from kubevet.graph.products import Products
from kubevet.model.manifest import Manifest


class Graph:
    def __init__(self, index: Index, reader: LinkReader) -> None:
        self.index = index
        self.reader = reader
        self.links = reader.links

    def resolve(self, link: Link) -> Sequence[Manifest]:
        """The objects at the far end of a link."""
        if link.selector is None:
            return self.index.find(link.kind, link.namespace, link.name)
        if len(link.namespaces) == 1:
            return self.index.select(link.kind, link.namespaces[0], link.selector)
        return [
            found for place in link.namespaces for found in self.index.select(link.kind, place, link.selector)
        ]

    def makers(self, link: Link) -> Sequence[Manifest]:
        """The objects out of which a controller makes the far end of a link."""
        if link.selector is None:
            maker = self._products.maker(link.kind, link.namespace, link.name)
            return [maker] if maker else ()
        places = link.namespaces if link.kind == PODS else ()
        return [found for place in places for found in self._products.pod_makers(place, link.selector)]

    def needs(self, manifest: Manifest, kind: str | None = None) -> list[Manifest]:
        """What an object names or selects, each once. `kind` keeps only the links to that kind."""
        links = [link for link in self.links(manifest) if kind in (None, link.kind)]
        return list(dict.fromkeys(found for link in links for found in self.resolve(link)))

    def needed_by(self, manifest: Manifest) -> Sequence[Manifest]:
        """The objects that name or select this one."""
        return self._needed_by.get(manifest, ())

    @cached_property
    def _needed_by(self) -> dict[Manifest, list[Manifest]]:
        table = defaultdict(list)
        for source in self.index.manifests:
            for found in self.needs(source):
                table[found].append(source)
        return table

    def named_by(self, manifest: Manifest) -> Sequence[Manifest]:
        """The objects that refer to this one by its name."""
        return self._named_by.get(manifest, ())

    @cached_property
    def _products(self) -> Products:
        return Products(self.index, self.reader.tables.producers)

    @cached_property
    def _named_by(self) -> dict[Manifest, list[Manifest]]:
        table: dict[Manifest, list[Manifest]] = defaultdict(list)
        for source in self.index.manifests:
            for link in self.links(source):
                if link.selector is None:
                    for found in self.resolve(link):
                        sources = table[found]
                        if not sources or sources[-1] is not source:
                            sources.append(source)
        return table
