import pytest

from differential.comparison import SEEDS, Judge, compare, disagreements, objects_in

FILES = sorted(path.stem for path in SEEDS.glob("*.yaml"))


@pytest.fixture(scope="module")
def judge(apiserver):
    return Judge(apiserver)


@pytest.mark.parametrize("file", FILES)
def test_both_accept_the_seeds(judge, file):
    seeds = list(objects_in(SEEDS, file).items())
    cases = list(judge.cases(file, seeds))
    assert len(cases) == len(seeds)
    assert [str(case) for case in cases if case.refusal or case.errors] == []


def test_a_small_round(judge):
    cases = list(compare(judge, 2500, seed=1))
    missed, wrong = disagreements(cases)
    assert list(map(str, wrong)) == []
    assert len(missed) <= 0.02 * sum(bool(case.refusal) for case in cases), "\n".join(map(str, missed))
