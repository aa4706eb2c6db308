"""Follows the links in another process, while this one runs the other checks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kubevet.checks.references import rules
from kubevet.checks.references.judge import Break
from kubevet.checks.references.runner import broken_references
from kubevet.graph.cluster import Cluster
from kubevet.model.finding import Fault, Finding, Related
from kubevet.model.manifest import Manifest
from kubevet.processes import Worker, can_fork

_WORTH_A_FORK = 1000  # objects
_Found = list[tuple[Manifest, Break]]


@contextmanager
def checking_references(
    clusters: Sequence[Cluster], cores: int
) -> Iterator[Callable[[], list[list[Finding]]]]:
    """Gives a function that waits for each target's findings."""

    def findings(each: Iterator[_Found]) -> list[list[Finding]]:
        return [
            [Finding(*found, cluster.subject(manifest)) for manifest, found in breaks]
            for cluster, breaks in zip(clusters, each, strict=True)
        ]

    # A spawned process would first need a copy of every object, which costs more than it saves.
    if cores < 2 or not can_fork() or sum(len(cluster.manifests) for cluster in clusters) < _WORTH_A_FORK:
        yield lambda: findings(list(broken_references(cluster)) for cluster in clusters)
    else:
        with Worker(_packed, clusters) as worker:
            yield lambda: findings(map(_unpacked, next(iter(worker)), clusters))


def _packed(clusters: Sequence[Cluster]) -> Iterator[list[list[Any]]]:
    """An object has the same id in a fork as in its parent."""
    yield [
        [
            (
                *(id(manifest), rule.name, severity, fault.message, fault.steps, fault.help),
                [(other.message, id(other.place), other.steps) for other in fault.related],
            )
            for manifest, (rule, severity, fault) in broken_references(cluster)
        ]
        for cluster in clusters
    ]


def _unpacked(rows: list[Any], cluster: Cluster) -> _Found:
    by_id = {id(manifest): manifest for manifest in cluster.index.manifests} if rows else {}
    by_name = {rule.name: rule for rule in rules.RULES}
    found = []
    for source, rule, severity, message, steps, advice, others in rows:
        related = [Related(words, by_id[place], path) for words, place, path in others]
        found.append(
            (by_id[source], Break(by_name[rule], severity, Fault(message, steps, advice, None, related)))
        )
    return found
