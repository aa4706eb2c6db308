"""Comparisons between the YAML readers. Each raises AssertionError, or counts what it compared."""

import yaml

from kubevet.syntax import exact, fast
from kubevet.syntax.document import Document
from kubevet.syntax.parsed import SyntaxFault
from kubevet.syntax.steps import value_at


def compare_readers(text):
    value = fast.read(text)
    if value is fast.REFUSED:
        return 0
    try:
        built = exact.build(text)
    except SyntaxFault as fault:
        raise AssertionError(f"only the exact reader refuses {text!r}: {fault}") from None
    assert repr(value) == repr(built.value), text  # == alone takes 1, 1.0 and True for equal
    assert not built.duplicates, text
    return 1


def compare_marks(text):
    """A document's offsets, against the exact reader's and those of PyYAML's composer."""
    document = Document("a.yaml", text).parse()
    if document.fault or not isinstance(document.value, dict | list):
        return 0
    marks = dict(_exact_marks(exact.build(text).mark))
    for steps, mark in marks.items():
        key, value = document.offsets(steps)
        assert key == mark.key, (steps, text)
        # An empty value is nowhere, and is never pointed at.
        assert value == mark.value or value_at(document.value, steps) is None, (steps, text)
    for steps, start in _composed_marks(document):
        place = document.locate(steps, on_key=True)
        assert (place.line, place.column) == (start.line + 1, start.column + 1), (steps, text)
    return len(marks)


def _exact_marks(mark, steps=()):
    children = mark.children or []
    for step, child in children.items() if isinstance(children, dict) else enumerate(children):
        yield (*steps, step), child
        yield from _exact_marks(child, (*steps, step))


def _composed_marks(document):
    # The composer follows neither aliases nor merges, and counts these characters as line ends.
    if document.style == "exact" and ("&" in document.text or "<<" in document.text):
        return []
    if document.duplicates or any(end in document.text for end in "\x85\u2028\u2029\ufeff"):
        return []
    return _starts(next(yaml.compose_all(document.text, yaml.CSafeLoader)), document.value, ())


def _starts(node, value, steps):
    if isinstance(value, dict):
        children = [(step, *pair) for step, pair in zip(value, node.value, strict=True)]
    elif isinstance(value, list):
        children = [(index, item, item) for index, item in enumerate(node.value)]
    else:
        return
    for step, first, child in children:
        yield (*steps, step), first.start_mark
        yield from _starts(child, value[step], (*steps, step))
