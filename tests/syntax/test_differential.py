"""The quick ways to a value and to a line agree with the slow, exact ones."""

from random import Random

import pytest

from kubevet.syntax import fast
from support.fuzzing import SCALE, SEED
from support.project import REPOSITORY
from support.yaml_checks import compare_marks, compare_readers
from support.yaml_samples import document, mutated

COUNT = 1500 * SCALE


def generated(random):
    return document(random)


def damaged(random):
    return mutated(random, document(random))


def damaged_example(random):
    return mutated(random, random.choice(EXAMPLES))


def of_signs(random):
    """What the screen tells apart by counting."""
    lines = ["".join(random.choices(PIECES, k=random.randint(1, 4))) for _ in range(random.randint(1, 4))]
    return "".join(f"{random.choice(STARTS)}{line}\n" for line in lines)


STARTS = ["a: ", "a: ", "b: ", "? ", ": ", "  ", "- ", "c: |\n  ", "# ", ""]
PIECES = [
    *("a", "a", " ", "?", " ? ", ":", ": ", ",", '"', "'", "[", "]", "{", "}", "!", " #"),
    *("\\/", "\\\\", '"\\/"', '"\\\\/"', '"\\x3f"', "1.0", "0.5", "v2.0,", "1e3", "1.5e+3", "00.5"),
]
EXAMPLES = [
    text
    for path in sorted(REPOSITORY.glob("examples/shop/*.yaml"))
    for text in path.read_text().split("---\n")
]


@pytest.fixture(params=[generated, damaged, damaged_example])
def texts(request):
    random = Random(SEED)
    return [request.param(random) for _ in range(COUNT)]


def test_the_fast_reader_refuses_or_agrees(texts):
    assert sum(map(compare_readers, texts)) > COUNT / 5


def test_signs_in_text_are_told_from_syntax():
    random = Random(SEED)
    assert sum(compare_readers(of_signs(random)) for _ in range(10 * COUNT)) > COUNT / 2


def test_every_path_has_its_true_place(texts):
    assert sum(map(compare_marks, texts)) > COUNT


@pytest.mark.parametrize(
    "text",
    [
        *EXAMPLES,
        "rule: self.a != 1 || !has(self.b)\n",
        'rule: \'has(self.a)\n  ? 1 : 0\'\npattern: ^a\\/b$\nnote: "since v2.0, or 1e3, as 0.5"\nle: "0.5"\n',
        "nullable: true\ndescription: one of {a} or null\n",
        "ratio: 0.5\nlabels: {a: b, c: d}\n",
        "# see: this\na: b # and: this\n",
    ],
    ids=lambda text: text[:30],
)
def test_ordinary_yaml_takes_the_fast_path(text):
    assert fast.read(text) is not fast.REFUSED
