"""What every command starts from: the settings, the input, and its targets."""

import os
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

from kubevet.errors import InputError
from kubevet.graph.cluster import Cluster
from kubevet.graph.graph import Graph
from kubevet.graph.index import Index
from kubevet.graph.links import LinkReader
from kubevet.graph.team_tables import tables_for
from kubevet.model.kinds import KUBIK_GROUP
from kubevet.model.secrets import Scrubber
from kubevet.policy.config import load_settings
from kubevet.sources.ignore_files import CodeOwners
from kubevet.sources.inputs import Inputs, load_inputs

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Run:
    def __init__(self, paths: Paths, **options: Any) -> None:
        self.paths = [
            os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
        ]
        self.settings = load_settings(**options)

    @cached_property
    def inputs(self) -> Inputs:
        inputs = load_inputs(self.paths, self.settings)
        has_objects = any(manifest.group != KUBIK_GROUP for manifest in inputs.manifests)
        if not has_objects and not any(finding.severity == "error" for finding in inputs.findings):
            raise InputError(f"no Kubernetes object in {', '.join(self.paths) or 'the input'}")
        return inputs

    @cached_property
    def clusters(self) -> list[Cluster]:
        settings, manifests = self.settings, self.inputs.manifests
        reader, code_owners = LinkReader(tables_for(settings.config, manifests)), CodeOwners(settings.root)
        whole_input = cache(lambda: Graph(Index(manifests), reader))
        return [Cluster(target, settings, reader, code_owners, whole_input) for target in self.inputs.targets]

    @cached_property
    def scrub(self) -> Scrubber:
        return Scrubber.of(
            self.inputs.manifests, (value for unit in self.inputs.units for value in unit.secrets)
        )

    def input_errors(self) -> list[str]:
        """For commands that make no report, and whose answer is incomplete without these inputs."""
        errors = [finding for finding in self.inputs.findings if finding.severity == "error"]
        return [f"{finding.location}: {self.scrub(finding.message)}" for finding in errors]
