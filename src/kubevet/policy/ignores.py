"""Hides the findings that `ignore:` or an annotation excuses."""

from collections.abc import Iterator
from datetime import date
from fnmatch import fnmatchcase

from kubevet.model.fields import Json, comma_list, mapping, records
from kubevet.model.finding import Excuse, Finding
from kubevet.model.manifest import Manifest
from kubevet.model.package import Package
from kubevet.model.settings import Settings
from kubevet.policy.config_schema import IGNORE_FIELDS
from kubevet.policy.selection import names_rule

ANNOTATION = "kubevet.dev/ignore"


class _Entry:
    def __init__(self, written: Json) -> None:
        self.globs = {field: written[field] for field in IGNORE_FIELDS if written.get(field) is not None}
        self.excuse = Excuse("ignore", written["reason"])
        self.until: str | None = written.get("until")
        self.has_expired = bool(self.until and self.until < date.today().isoformat())
        self.is_used = False

    def __str__(self) -> str:
        return "{" + ", ".join(f"{field}: {glob}" for field, glob in self.globs.items()) + "}"

    def matches(self, finding: Finding) -> bool:
        for field, glob in self.globs.items():
            if field == "rule":
                fits = names_rule(glob, finding.info)
            elif field == "target":
                fits = all(fnmatchcase(name, glob) for name in finding.targets)
            else:
                value = getattr(finding, field)
                # A path's brackets are its own.
                fits = value is not None and fnmatchcase(
                    value, glob.replace("[", "[[]") if field == "path" else glob
                )
            if not fits:
                return False
        return True


class Ignores:
    def __init__(self, settings: Settings) -> None:
        self._entries = [_Entry(written) for _, written in records(settings.config.get("ignore"))]
        self._trusts_annotations = settings.trusts_annotations
        self._of_packages: dict[Package, list[str]] = {}

    def apply(self, findings: list[Finding]) -> None:
        for finding in findings:
            for entry in self._entries:
                if entry.matches(finding):
                    entry.is_used = True
                    finding.excuse = finding.excuse or (None if entry.has_expired else entry.excuse)
            if self._trusts_annotations and not finding.excuse:
                for glob in self._annotated(finding):
                    if names_rule(glob, finding.info):
                        finding.excuse = Excuse("annotation", f"{ANNOTATION}: {glob}")

    def _annotated(self, finding: Finding) -> list[str]:
        """Any object may speak for its package."""
        subject = finding.subject
        if subject.manifest and subject.kind:
            return _globs(subject.manifest)
        if (package := subject.package) and package not in self._of_packages:
            self._of_packages[package] = [glob for manifest in package.manifests for glob in _globs(manifest)]
        return self._of_packages[package] if package else []

    def notices(self, *, saw_everything: bool) -> Iterator[str]:
        for entry in self._entries:
            if entry.has_expired:
                yield f"ignore: {entry} ran out on {entry.until}, and no longer applies"
            elif saw_everything and not entry.is_used:
                yield f"ignore: {entry} matches nothing; remove it"


def _globs(manifest: Manifest) -> list[str]:
    own = manifest.annotations.get(ANNOTATION)
    of_pods = manifest.pod and mapping(manifest.pod.metadata.get("annotations")).get(ANNOTATION)
    return comma_list(own) + comma_list(of_pods) if own or of_pods else []
