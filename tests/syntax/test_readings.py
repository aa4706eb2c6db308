"""YAML means what it means to kubectl. The readings are those of `kubectl label --local -o json` 1.34."""

import json
from pathlib import Path

import pytest

from kubevet.syntax import exact
from kubevet.syntax.stream import decode, read_documents

LINES = (Path(__file__).parents[1] / "data/yaml-readings.jsonl").read_bytes().splitlines()


def big_as_float(digits):
    return int(digits) if abs(int(digits)) < 2**63 else float(digits)


def spelled(value):
    """Tells 1, 1.0 and true apart, which == does not."""
    return json.dumps(value, sort_keys=True)


@pytest.mark.parametrize("line", LINES, ids=range(1, len(LINES) + 1))
def test_reads_as_kubectl_does(line):
    reading = json.loads(line, parse_int=big_as_float)
    documents = read_documents("a.yaml", decode(reading["yaml"].encode()))
    assert any(document.fault for document in documents) == reading.get("rejected", False)
    if "v" in reading:
        first = next(document for document in documents if document.value)
        assert spelled(first.value.get("v")) == spelled(reading["v"])
        assert spelled(exact.build(first.text).value) == spelled(first.value)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (".5_0", 0.5),
        (".5_", ".5_"),
        ("1e1_0", 10**10),
        ("! 1", "1"),
        ("N\u2028", False),
        ("a != b", "a != b"),
    ],
)
def test_rare_scalars(written, value):
    [document] = read_documents("a.yaml", f"v: {written}\n")
    assert spelled(document.value) == spelled({"v": value})


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\na: 2\n",
        "a: 1 # b: c\n'a': 2\n",
        "{a, a: 1}\n",
        "{b: [1, 2], a, a: 1}\n",
        "? a\na: 1\n",
        'a: 1\na: "\\x3a"\n',
        'a:\na: "\n#:"\n',
        '{"a": 1, "a": 2}\n',
    ],
)
def test_no_spelling_hides_a_duplicate_key(text):
    [document] = read_documents("a.yaml", text)
    assert [duplicate.steps for duplicate in document.duplicates] == [("a",)]
