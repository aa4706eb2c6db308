"""Turns what a rule returns into faults, and finds what each one is about."""

from typing import Any

from kubevet.checks.scorecard.contexts import Context
from kubevet.model.finding import Fault, Subject
from kubevet.model.manifest import Manifest
from kubevet.syntax.steps import as_steps


class NamedFault(Fault):
    """A fault that gives its object by name, as a rule's dict does."""

    __slots__ = ("kind", "namespace", "resource")

    def __init__(self, result: dict[str, Any]) -> None:
        message = _text(result.get("message")) or "check failed"
        super().__init__(message, as_steps(result.get("path") or ()), _text(result.get("help")))
        self.kind = _text(result.get("kind"))
        self.namespace = _text(result.get("namespace"))
        self.resource = _text(result.get("resource"))


def _text(value: Any) -> str | None:
    return None if value is None else str(value).encode(errors="replace").decode()


def as_faults(results: Any) -> list[Fault]:
    if isinstance(results, str | dict | None):
        results = [results]
    faults: list[Fault] = []
    for result in results:
        if isinstance(result, Fault):
            faults.append(result)
        elif isinstance(result, str | dict):
            faults.append(NamedFault({"message": result} if isinstance(result, str) else result))
        elif result is not None:
            raise TypeError(f"a finding is a string or a dict, not {type(result).__name__}")
    return faults


class Subjects:
    """Completes the subject that a level sets with what a fault says."""

    def __init__(self, context: Context, level: Subject) -> None:
        self._context = context
        self._level = level
        self._by_name: dict[str, list[Manifest]] | None = None

    def of(self, fault: Fault) -> Subject:
        subject, manifest = self._level, fault.manifest
        if isinstance(fault, NamedFault):
            namespace = subject.namespace or fault.namespace
            subject = subject._replace(namespace=namespace, kind=fault.kind, resource=fault.resource)
            manifest = self._identified(fault)
        elif manifest:
            subject = subject._replace(namespace=subject.namespace or manifest.namespace)
        if manifest is None:
            fault.steps = ()
            return subject
        return subject._replace(manifest=manifest, kind=manifest.kind, resource=manifest.name or None)

    def _identified(self, fault: NamedFault) -> Manifest | None:
        if not fault.resource:
            return None
        if self._by_name is None:
            self._by_name = {}
            for manifest in self._context.everything:
                self._by_name.setdefault(manifest.name, []).append(manifest)
        namespace = None if self._level.namespace else fault.namespace
        found = [
            manifest
            for manifest in self._by_name.get(fault.resource, ())
            if fault.kind in (None, manifest.kind) and namespace in (None, manifest.namespace or namespace)
        ]
        return found[0] if len(found) == 1 else None
