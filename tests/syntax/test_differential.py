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


def test_every_path_has_its_true_place(texts):
    assert sum(map(compare_marks, texts)) > COUNT


@pytest.mark.parametrize(
    "text",
    [
        *EXAMPLES,
        "rule: self.a != 1 || !has(self.b)\n",
        "nullable: true\ndescription: one of {a} or null\n",
        "ratio: 0.5\nlabels: {a: b, c: d}\n",
        "# see: this\na: b # and: this\n",
    ],
    ids=lambda text: text[:30],
)
def test_ordinary_yaml_takes_the_fast_path(text):
    assert fast.read(text) is not fast.REFUSED
