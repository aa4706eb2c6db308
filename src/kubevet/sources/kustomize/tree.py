"""Kustomization files, and the files and folders that they list."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from kubevet.model.fields import Json, mapping
from kubevet.model.settings import Settings
from kubevet.sources.discovery import KUSTOMIZATION_FILES
from kubevet.sources.files import documents_of
from kubevet.syntax.document import Document
from kubevet.syntax.steps import Steps, leaves

_INCLUDES = ("resources", "bases", "components", "generators", "transformers", "validators")
_NAMES_FILES = (
    *("patches", "patchesStrategicMerge", "patchesJson6902", "crds", "configurations", "replacements"),
    *("openapi", "configMapGenerator", "secretGenerator", "helmCharts"),
)
_REMOTE = re.compile(r"^[a-z+]+://|^git::|^[\w.-]+@[\w.-]+[:/]|^[\w-]+(\.[\w-]+)+[:/][^/]+/|\?ref=")


class Kustomization:
    def __init__(self, folder: str, file: str, settings: Settings) -> None:
        self.folder = folder
        self.file = settings.shown(file)
        documents = documents_of(file, self.file)
        self.document = documents[0] if documents else Document(self.file, "\n")
        self.data: Json = mapping(self.document.value)

    @property
    def is_component(self) -> bool:
        return self.data.get("kind") == "Component"

    def path(self, written: str) -> str:
        return os.path.normpath(os.path.join(self.folder, written))

    def entries(self, fields: tuple[str, ...]) -> Iterator[tuple[Steps, str]]:
        """Each single-line string under these fields."""
        for field in fields:
            for steps, value in leaves(self.data.get(field), (field,)):
                if type(value) is str and value and "\n" not in value and "\0" not in value:
                    yield steps, value

    @cached_property
    def included(self) -> list[str]:
        return [self.path(written) for _, written in self.entries(_INCLUDES)]

    @cached_property
    def remote(self) -> list[tuple[Steps, str]]:
        return [
            (steps, written)
            for steps, written in self.entries(_INCLUDES)
            if _REMOTE.search(written) and not os.path.exists(self.path(written))
        ]

    @cached_property
    def listed(self) -> set[str]:
        """Every path that it may read. A generator's file can be written `key=path`."""
        named = {self.path(written.rpartition("=")[2]) for _, written in self.entries(_NAMES_FILES)}
        return (named | set(self.included)) - {self.folder}


class Kustomizations:
    """Reads each kustomization once."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._by_folder: dict[str, Kustomization | None] = {}

    def at(self, folder: str) -> Kustomization | None:
        if folder not in self._by_folder:
            files = (os.path.join(folder, name) for name in KUSTOMIZATION_FILES)
            file = next(filter(os.path.isfile, files), None)
            self._by_folder[folder] = Kustomization(folder, file, self._settings) if file else None
        return self._by_folder[folder]

    def closure(self, folders: list[str]) -> list[Kustomization]:
        """The kustomizations in these folders, and all that they include."""
        found: dict[str, Kustomization] = {}
        waiting = folders[::-1]
        while waiting:
            folder = waiting.pop()
            if folder not in found and (kustomization := self.at(folder)):
                found[folder] = kustomization
                waiting += kustomization.included[::-1]
        return list(found.values())
