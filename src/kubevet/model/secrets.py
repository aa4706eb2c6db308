"""Keeps the values of Secrets out of text that kubevet did not write itself."""

import binascii
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from kubevet.model.fields import Json, mapping
from kubevet.model.manifest import Manifest
from kubevet.syntax.steps import leaves

MASK = "[redacted]"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
SHORTEST = 8  # shorter values, such as `true` or `admin`, would garble ordinary words
_OPEN_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")


def decoded(value: str) -> str:
    """The text in a base64 value, or nothing."""
    try:
        return binascii.a2b_base64(value).decode(errors="ignore")
    except ValueError:
        return ""


def secret_values(secret: Json) -> Iterator[str]:
    """The values of a Secret, also where a mistake has put them under another field."""
    for steps, value in leaves(secret):
        if value is not None and steps[0] not in (*_OPEN_FIELDS, "sops"):
            yield str(value)
            if steps[0] != "stringData":
                yield decoded(str(value))
    if applied := mapping(secret, "metadata", "annotations").get(LAST_APPLIED):
        yield str(applied)


def redacted(data: Json, mask: str = MASK) -> Json:
    """An object as it may be shown. A Secret keeps its keys, and loses its values."""
    if data.get("kind") != "Secret":
        return data
    shown = {
        field: value if field in _OPEN_FIELDS else dict.fromkeys(value, mask) if type(value) is dict else mask
        for field, value in data.items()
    }
    if LAST_APPLIED in (annotations := mapping(data, "metadata", "annotations")):
        others = {key: value for key, value in annotations.items() if key != LAST_APPLIED}
        shown["metadata"] = {**data["metadata"], "annotations": others}
    return shown


class Scrubber:
    def __init__(self, values: Iterable[str], shortest: int = SHORTEST) -> None:
        self._values = values
        self._shortest = shortest

    @classmethod
    def of(cls, manifests: Iterable[Manifest], more: Iterable[str] = ()) -> "Scrubber":
        secrets = (manifest.data for manifest in manifests if manifest.kind == "Secret")
        values = (value for secret in secrets for value in secret_values(secret))
        return cls(chain(values, more))

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        """Each spelling under its first characters, so that the time is linear in the text."""
        table: dict[str, list[str]] = {}
        values = {value for value in self._values if len(value) >= self._shortest}
        spellings = {spelling for value in values for spelling in _spellings(value)}
        for spelling in sorted(spellings, key=len, reverse=True):
            if len(spelling) >= self._shortest:
                table.setdefault(spelling[: self._shortest], []).append(spelling)
        return table

    def within(self, value: Any) -> Any:
        """A copy of a JSON value with all its text scrubbed."""
        if type(value) is dict:
            return {self(key): self.within(item) for key, item in value.items()}
        if type(value) is list:
            return [self.within(item) for item in value]
        return self(value) if type(value) is str else value

    def __call__(self, text: str) -> str:
        table, size = self._by_start, self._shortest
        if not table:
            return text
        parts, done = [], 0
        for start in [at for at in range(len(text) - size + 1) if text[at : at + size] in table]:
            for value in table[text[start : start + size]]:
                if text.startswith(value, start):
                    if start >= done:
                        parts += [text[done:start], MASK]
                    done = max(done, start + len(value))
                    break
        return "".join(parts) + text[done:]


def _spellings(value: str) -> Iterator[str]:
    yield from (value, value.strip(), json.dumps(value)[1:-1], repr(value)[1:-1])
    yield binascii.b2a_base64(value.encode(), newline=False).decode()
    yield from (line.strip() for line in value.splitlines())
