"""The one walker that holds a value against a schema: built-in, from a CRD, or of kubevet.yaml.

A shape's `check` returns None on the common path. Problems get their paths on the way back out, so
that valid input allocates nothing.
"""

import json
from collections.abc import Callable, Collection, Sequence
from typing import Any

from kubevet.model.fields import Json
from kubevet.model.wording import listing, nearest
from kubevet.syntax.steps import Steps

UNKNOWN, TYPE, REQUIRED, VALUE = "unknownField", "wrongType", "missingField", "invalidValue"
_NOUNS = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    list: "a list",
    dict: "a mapping",
    type(None): "null",
}

# Says what a value "must ..." be, or nothing if it is fine.
Constraint = Callable[[Any], str | None]


class Problem:
    """`text` follows the field's name in the message. `value` is quoted after it where that is safe."""

    __slots__ = ("help", "kind", "meant", "on_key", "steps", "text", "value")

    def __init__(
        self, steps: Steps, text: str, value: Any = None, help: str | None = None, kind: str = VALUE
    ) -> None:
        self.steps = steps
        self.text = text
        self.value = value
        self.help = help
        self.kind = kind
        self.on_key = False
        self.meant: str | None = None  # the field that an unknown one was meant to be

    def message(self, *, quote: bool = True) -> str:
        if self.kind == UNKNOWN:
            holder = field_name(self.steps[:-1], 1)
            return f'unknown field "{self.steps[-1]}"' + (f" in {holder}" if holder else "")
        message = f"{field_name(self.steps, 2) or 'the document'} {self.text}"
        if self.kind == TYPE:
            noun = _NOUNS.get(type(self.value), "another type")
            if not quote or isinstance(self.value, dict | list | None):
                return f"{message}, not {noun}"
            return f"{message}, not the {noun.partition(' ')[2]} {shown(self.value)}"
        return f"{message}, not {shown(self.value)}" if quote and self.value is not None else message


Problems = list[Problem] | None


def field_name(steps: Steps, length: int) -> str:
    """The last keys of a path. Indexes stay out, so that a reordered list gives the same message."""
    keys = [step for step in steps if isinstance(step, str)][-length:]
    if len(keys) > 1 and keys[0] == "spec":
        keys = keys[1:]
    return ".".join(keys) + ("[]" if steps and isinstance(steps[-1], int) else "")


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 100 else f"a text of {len(str(value))} characters"


def under(step: str | int, found: list[Problem], problems: Problems) -> list[Problem]:
    for problem in found:
        problem.steps = (step, *problem.steps)
    if problems is None:
        return found
    problems += found
    return problems


def one_of(values: Collection[Any]) -> Constraint:
    def constraint(value: Any) -> str | None:
        if value in values:
            return None
        return "must be " + listing(sorted(str(choice) for choice in values if choice != ""), "or", most=12)

    return constraint


class Shape:
    """Accepts a value of one of `types`, or of any if there are none, that meets the constraints."""

    def __init__(self, types: tuple[type, ...] = (), constraints: Sequence[Constraint] = ()) -> None:
        self.types = types
        self.constraints = constraints

    def checker(self) -> Any:
        """What a parent keeps: the bare type where that is all there is to test."""
        is_plain = type(self) is Shape and self.types and not self.constraints
        return self.types[0] if is_plain else self.check

    def check(self, value: Any) -> Problems:
        if type(value) not in self.types and self.types:
            return self.mismatch(value)
        for constraint in self.constraints:
            if text := constraint(value):
                return [Problem((), text, None if isinstance(value, dict | list) else value)]
        return None

    def mismatch(self, value: Any) -> list[Problem]:
        wanted = [_NOUNS[kind] for kind in self.types if kind is not int or float not in self.types]
        advice = None
        if str in self.types and isinstance(value, int | float):
            advice = "quote it: YAML reads it as " + ("a boolean" if type(value) is bool else "a number")
        elif type(value) is str and _would_fit_unquoted(value, self.types):
            advice = "remove the quotes"
        elif list in self.types and value is not None:
            advice = 'start each item with "- "'
        return [Problem((), f"must be {listing(wanted, 'or')}", value, advice, TYPE)]


def _would_fit_unquoted(value: str, types: tuple[type, ...]) -> bool:
    return (int in types and value.lstrip("-").isdigit()) or (bool in types and value in ("true", "false"))


ANY = Shape()


class Items(Shape):
    def __init__(self, item: Shape, constraints: Sequence[Constraint] = ()) -> None:
        super().__init__((list,), constraints)
        self.item = item
        self._checker = item.checker()

    def check(self, value: Any) -> Problems:
        if type(value) is not list:
            return self.mismatch(value)
        problems = None
        checker = self._checker
        for index, item in enumerate(value):
            if type(item) is not checker and (found := self.item.check(item)):
                problems = under(index, found, problems)
        return problems or (Shape.check(self, value) if self.constraints else None)


class Record(Shape):
    """A mapping. A field's shape is made when the field is first met; null counts as absent.

    `others` is the shape of values under keys that are not `names`; None refuses such keys.
    """

    def __init__(
        self,
        names: Collection[str] = (),
        make_field: Callable[[str], Shape] = lambda name: ANY,
        *,
        others: Shape | None = None,
        required: Sequence[str] = (),
        constraints: Sequence[Constraint] = (),
    ) -> None:
        super().__init__((dict,), constraints)
        self.names = names
        self.others = others
        self.required = required
        self._make_field = make_field
        self._fields: dict[str, Shape] = {}
        self._checkers: dict[str, Any] = {}

    def field(self, name: str) -> Shape | None:
        if name not in self.names:
            return self.others
        if name not in self._fields:
            self._fields[name] = self._make_field(name)
            self._checkers[name] = self._fields[name].checker()
        return self._fields[name]

    def check(self, value: Any) -> Problems:
        if type(value) is not dict:
            return self.mismatch(value)
        problems = None
        checkers = self._checkers
        for key, item in value.items():
            if checkers.get(key) is type(item):
                continue
            shape = self.field(key)
            if shape is None:
                problems = under(key, [self._unknown(key, value)], problems)
            elif item is not None and (found := shape.check(item)):
                problems = under(key, found, problems)
        for key in self.required:
            if value.get(key) is None and not any(problem.meant == key for problem in problems or ()):
                problems = under(key, [Problem((), "is required", kind=REQUIRED)], problems)
        return problems or (Shape.check(self, value) if self.constraints else None)

    def _unknown(self, key: str, holder: Json) -> Problem:
        problem = Problem((), "", kind=UNKNOWN)
        problem.on_key = True
        problem.meant = nearest(key, self.names)
        problem.help = f'did you mean "{problem.meant}"?' if problem.meant else None
        return problem
