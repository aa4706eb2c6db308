"""Keeps the values of Secrets out of text that kubevet did not write itself."""

import binascii
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

from kubevet.model.credentials import shows_credential
from kubevet.model.fields import Json, mapping, text
from kubevet.model.manifest import Manifest
from kubevet.syntax.document import SECRET_KIND
from kubevet.syntax.steps import Steps, leaves, value_at

MASK = "[redacted]"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
SHORTEST = 8  # shorter values, such as `true` or `admin`, would garble ordinary words
_FEW = 100  # up to so many values, to look for each is quicker than to look each piece of the text up
_OPEN_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")
_NO_VALUES = (*_OPEN_FIELDS, "sops")
_DATA_FIELDS = ("data", "stringData")


def decoded(value: str) -> str:
    """The text in a base64 value, or nothing."""
    try:
        return binascii.a2b_base64(value).decode(errors="ignore")
    except ValueError:
        return ""


def is_secret(data: Json) -> bool:
    """Also one whose kind is misspelt."""
    kind = text(data.get("kind"))
    return kind == "Secret" or (
        ("data" in data or "stringData" in data) and re.fullmatch(SECRET_KIND, kind) is not None
    )


def shown_key(key: str) -> str:
    """A slip such as `{password:abc}` or `password=abc` makes a value part of a Secret's key."""
    return re.sub(r"(?s)([:=\s]).+", rf"\1{MASK}", key)


def may_be_quoted(data: Json, steps: Steps) -> bool:
    """Whether a message may repeat the value of a field."""
    if is_secret(data):
        return steps[:1] == ("metadata",) and "annotations" not in steps
    name = text(value_at(data, (*steps[:-1], "name")))
    return not (steps and shows_credential(f"{steps[-1]}: {value_at(data, steps)}", f"name: {name}"))


def field_names(steps: Iterable[str | int]) -> list[str]:
    """Plain words that name a field, and so give nothing away even if some Secret holds the same word."""
    return [step for step in steps if isinstance(step, str) and step.isalpha()]


def _misplaced_data(holder: Any) -> Json:
    return {field: holder[field] for field in _DATA_FIELDS if field in holder} if type(holder) is dict else {}


def secret_values(secret: Json) -> Iterator[str]:
    """The values of a Secret, also where a mistake has put them under another field."""
    closed = {key: _misplaced_data(value) if key in _NO_VALUES else value for key, value in secret.items()}
    for steps, value in leaves(closed):
        yield from (key for key in steps if type(key) is str and not key.isalnum() and shown_key(key) != key)
        if value is not None:
            yield str(value)
            if steps[0] != "stringData":
                yield decoded(str(value))
    if applied := mapping(secret, "metadata", "annotations").get(LAST_APPLIED):
        yield str(applied)
        with suppress(ValueError, RecursionError):
            yield from secret_values(mapping(json.loads(applied) if type(applied) is str else applied))


def redacted(data: Json, mask: str = MASK) -> Json:
    """An object as it may be shown. A Secret keeps its keys, and loses its values."""
    if not is_secret(data):
        return data

    def masked(value: Any) -> Any:
        return dict.fromkeys(map(shown_key, value), mask) if type(value) is dict else mask

    shown = {shown_key(key): value if key in _OPEN_FIELDS else masked(value) for key, value in data.items()}
    if metadata := mapping(data, "metadata"):
        shown["metadata"] = metadata | {
            key: masked(value) for key, value in _misplaced_data(metadata).items()
        }
    if LAST_APPLIED in (annotations := mapping(metadata, "annotations")):
        shown["metadata"]["annotations"] = {k: value for k, value in annotations.items() if k != LAST_APPLIED}
    return shown


class Scrubber:
    def __init__(self, values: Iterable[str], shortest: int = SHORTEST) -> None:
        self._values = values
        self._shortest = shortest

    @classmethod
    def of(cls, manifests: Iterable[Manifest], more: Iterable[str] = ()) -> "Scrubber":
        secrets = (manifest.data for manifest in manifests if is_secret(manifest.data))
        values = (value for secret in secrets for value in secret_values(secret))
        return cls(chain(values, more))

    @cached_property
    def _by_start(self) -> dict[str, dict[int, set[str]]]:
        """The spellings by their start and their length, so that the time is linear in the text."""
        table: dict[str, dict[int, set[str]]] = {}
        values = {value for value in self._values if len(value) >= self._shortest}
        spellings = {spelling for value in values for spelling in _spellings(value)}
        for spelling in sorted(spellings, key=len, reverse=True):
            if (length := len(spelling)) >= self._shortest:
                table.setdefault(spelling[: self._shortest], {}).setdefault(length, set()).add(spelling)
        return table

    def within(self, value: Any) -> Any:
        """A copy of a JSON value with all its text scrubbed."""
        if type(value) is dict:
            return {self(key): self.within(item) for key, item in value.items()}
        if type(value) is list:
            return [self.within(item) for item in value]
        return self(value) if type(value) is str else value

    def failure(self, message: str) -> str:
        """For why a render failed, which may name a chart's values as in `database.password`."""
        paths = re.findall(r"(?<![\w.])\w++(?:\.\w+)+", message)
        return self(message, field_names(".".join(paths).split(".")))

    def __call__(self, text: str, spared: Collection[str] = ()) -> str:
        table, size = self._by_start, self._shortest
        if len(table) <= _FEW and not any(map(text.__contains__, table)):
            return text
        parts, done = [], 0
        for start in [at for at in range(len(text) - size + 1) if text[at : at + size] in table]:
            for length, values in table[text[start : start + size]].items():
                if (value := text[start : start + length]) in values and value not in spared:
                    if start >= done:
                        parts += [text[done:start], MASK]
                    done = max(done, start + length)
                    break
        return "".join(parts) + text[done:]


def _spellings(value: str) -> Iterator[str]:
    yield value
    yield binascii.b2a_base64(value.encode(), newline=False).decode()
    if value.isdecimal() and len(value) > 6:  # as Helm prints a number
        yield f"{value[0]}.{value[1:]}".rstrip("0").rstrip(".") + f"e+{len(value) - 1:02}"
    if not (value.isascii() and value.isalnum()):
        yield from (value.strip(), json.dumps(value)[1:-1], repr(value)[1:-1])
        yield from (line.strip() for line in value.splitlines())
