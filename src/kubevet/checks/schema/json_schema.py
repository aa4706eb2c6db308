"""Makes shapes from JSON Schema."""

import re

from kubevet.checks.schema.shapes import Constraint, Items, Record, Shape, one_of
from kubevet.model.fields import Json, mapping, texts

_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}


def shape_of(schema: Json) -> Shape:
    constraints: list[Constraint] = [one_of(schema["enum"])] if "enum" in schema else []
    if pattern := schema.get("pattern"):
        constraints.append(lambda value: None if re.search(pattern, value) else f"must match {pattern}")
    names = texts(schema.get("type")) or [schema.get("type", "")]
    if "array" in names:
        return Items(shape_of(mapping(schema, "items")))
    if "object" in names:
        fields, others = mapping(schema, "properties"), schema.get("additionalProperties", {})
        return Record(
            fields,
            lambda name: shape_of(fields[name]),
            others=None if others is False else shape_of(others),
            required=texts(schema.get("required")),
        )
    return Shape(tuple(kind for name in names for kind in _TYPES.get(name, ())), constraints)
