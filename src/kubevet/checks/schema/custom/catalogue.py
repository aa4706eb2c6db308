"""Finds the schemas of a custom resource."""

from kubevet.checks.schema.shapes import Shape
from kubevet.graph.cluster import Cluster
from kubevet.model.manifest import Manifest
from kubevet.model.settings import Settings


class CustomSchemas:
    def __init__(self, settings: Settings, minor: int) -> None:
        self._settings = settings
        self._minor = minor

    def shapes_for(self, manifest: Manifest, cluster: Cluster) -> list[Shape]:
        return []
