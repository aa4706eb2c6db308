"""One run: from paths, through the checks and the policy, to the report."""

import os
from collections.abc import Iterable
from typing import Any

from kubevet.catalogue import ALWAYS_ON_RULES
from kubevet.checks.scorecard.loading import load_rules
from kubevet.checks.scorecard.runner import Scorecard
from kubevet.errors import InputError
from kubevet.graph.cluster import Cluster
from kubevet.graph.links import LinkReader
from kubevet.graph.table import TABLE
from kubevet.model.report import Report
from kubevet.model.secrets import Scrubber
from kubevet.policy.config import load_settings
from kubevet.policy.findings import graded, in_reading_order, scrub_messages
from kubevet.policy.severity import Severities
from kubevet.sources.ignore_files import CodeOwners
from kubevet.sources.inputs import load_inputs
from kubevet.syntax.location import Location

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def check(paths: Paths = ".", **options: Any) -> Report:
    """Run every check on files, folders or globs. `docs/library.md` lists the options.

    Raises KubevetError if the run cannot start. A rule that breaks on the way is in `Report.failures`.
    """
    arguments = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    settings = load_settings(**options)
    severities = Severities(settings.config)
    rules = load_rules(settings.rules, settings)
    inputs = load_inputs(arguments, settings)

    findings = graded(inputs.findings, severities)
    if not inputs.manifests and not any(finding.severity == "error" for finding in findings):
        raise InputError(f"no Kubernetes object in {', '.join(arguments) or 'the input'}")
    scorecard = Scorecard(rules, severities)
    reader, code_owners = LinkReader(TABLE), CodeOwners(settings.root)
    for target in inputs.targets:
        findings += scorecard.run(Cluster(target, settings, reader, code_owners))

    report = Report(settings.fail_on)
    report.scrub = Scrubber.of(inputs.manifests)
    scrub_messages(findings, report.scrub)
    report.findings = in_reading_order(findings)
    report.scores, report.targets = scorecard.scores, inputs.targets
    report.failures = [report.scrub(failure) for failure in scorecard.failures.values()]
    report.notices = list(severities.unknown_rules([rule.name for rule in (*ALWAYS_ON_RULES, *rules)]))
    report.objects, report.skipped = len(inputs.manifests), inputs.skipped
    report.files = len({manifest.origin.file for manifest in inputs.manifests})
    if settings.config_file:
        report.fallback_location = Location(settings.shown(settings.config_file))
    elif inputs.manifests:
        report.fallback_location = Location(inputs.manifests[0].origin.file)
    return report
