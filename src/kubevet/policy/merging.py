"""What several targets have in common is reported once."""

from collections import Counter
from collections.abc import Iterable, Mapping

from kubevet.model.finding import Finding
from kubevet.model.report import Score


def merged(by_target: Mapping[str, list[Finding]]) -> list[Finding]:
    """Each finding with the names of its targets. Look-alikes within one target stay apart."""
    if len(by_target) == 1:
        [(name, findings)] = by_target.items()
        names = (name,)
        for finding in findings:
            finding.targets = names
        return findings
    first_of: dict[object, Finding] = {}
    targets_of: dict[Finding, list[str]] = {}
    places: dict[object, object] = {}
    for name, findings in by_target.items():
        seen: Counter[object] = Counter()
        for finding in findings:
            subject = finding.subject
            field = (subject.manifest, finding.fault.steps) if subject.manifest else finding
            if field not in places:
                places[field] = (finding.file, finding.line)
            key = (finding.rule, finding.severity, subject.resource, places[field], finding.message)
            seen[key] += 1
            targets_of.setdefault(first_of.setdefault((key, seen[key]), finding), []).append(name)
    for finding, targets in targets_of.items():
        finding.targets = tuple(targets)
    return list(targets_of)


def lowest_scores(scores: Iterable[Score]) -> list[Score]:
    """Each package once, as it is in the target where it does worst."""
    lowest: dict[object, Score] = {}
    for score in scores:
        key = (score.namespace, score.instance)
        if key not in lowest or score.percent < lowest[key].percent:
            lowest[key] = score
    return list(lowest.values())
