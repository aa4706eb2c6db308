import pytest

from kubevet import limits
from kubevet.syntax.stream import read_documents

NESTED = {
    "block": lambda depth: "".join(f"{' ' * level}a:\n" for level in range(depth)),
    "dashes": lambda depth: "- " * depth + "a\n",
    "flow": lambda depth: "[" * depth + "]" * depth,
    "pairs": lambda depth: "[" * (depth % 2) + "[a: " * (depth // 2) + "]" * (depth // 2 + depth % 2),
    "json": lambda depth: '{"a":' * depth + "1" + "}" * depth,
    "alias": lambda depth: f"a: &a {'[' * (depth - 2)}{']' * (depth - 2)}\nb: [*a]\n",
}


def read(text):
    [document] = read_documents("a.yaml", text)
    return document


@pytest.mark.parametrize("style", NESTED)
def test_nesting_is_read_up_to_the_limit(style):
    assert read(NESTED[style](limits.NESTING)).fault is None


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 900, 3000])
@pytest.mark.parametrize("style", NESTED)
def test_nesting_past_the_limit_is_refused(style, depth):
    fault = read(NESTED[style](depth)).fault
    assert fault.is_limit
    assert str(limits.NESTING) in fault.message


@pytest.mark.parametrize("level", ["[{0}, {0}]", "{{<<: [{0}, {0}]}}"], ids=["alias", "merge"])
def test_aliases_that_double_at_each_level_are_refused(level):
    levels = "".join(f"a{n}: &a{n} {level.format(f'*a{n - 1}')}\n" for n in range(1, 60))
    fault = read("a0: &a0 {a: 1}\n" + levels).fault
    assert fault.is_limit
    assert "aliases" in fault.message


def test_an_alias_inside_its_own_anchor_is_refused():
    assert "alias" in read("a: &a [*a]\n").fault.message


def test_many_small_aliases_are_read():
    assert read("a: &a {b: 1}\nc:\n" + "- *a\n" * 1000).value["c"] == [{"b": 1}] * 1000
