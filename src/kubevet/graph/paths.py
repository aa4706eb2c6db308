"""Dotted paths that pass through lists, as the tables of references and producers write them."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from kubevet.syntax.steps import Steps, parse_steps


@cache
def keys_of(path: str) -> tuple[str, ...]:
    return tuple(str(step) for step in parse_steps(path.replace("[*]", "").replace("[]", "")))


def values_at(value: Any, keys: tuple[str, ...], steps: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """Each value that is set at a path, with its own steps."""
    if type(value) is list:
        for index, item in enumerate(value):
            yield from values_at(item, keys, (*steps, index))
    elif not keys:
        if value is not None:
            yield steps, value
    elif type(value) is dict and keys[0] in value:
        yield from values_at(value[keys[0]], keys[1:], (*steps, keys[0]))
