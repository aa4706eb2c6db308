"""One run: from paths, through the checks and the policy, to the report."""

from typing import Any

from kubevet.catalogue import ALWAYS_ON_RULES, TeamRules
from kubevet.checks.references.runner import check_references
from kubevet.checks.schema.runner import Schemas
from kubevet.checks.scorecard.runner import Scorecard
from kubevet.model.finding import Finding
from kubevet.model.kinds import KUBIK_GROUP
from kubevet.model.manifest import Manifest
from kubevet.model.report import Report
from kubevet.model.rule_info import RuleInfo
from kubevet.policy.findings import graded, in_reading_order, scrub_messages
from kubevet.policy.selection import unmatched
from kubevet.policy.severity import Severities
from kubevet.run import Paths, Run
from kubevet.syntax.location import Location


def check(paths: Paths = ".", **options: Any) -> Report:
    """Run every check on files, folders or globs. `docs/library.md` lists the options.

    Raises KubevetError if the run cannot start. A rule that breaks on the way is in `Report.failures`.
    """
    run = Run(paths, **options)
    settings = run.settings
    severities, rules = Severities(settings.config, settings), TeamRules(settings)
    report = Report(settings.fail_on)

    findings = _validity(run, severities)
    kubik_rules, kubik_findings = _run_kubik(run, rules.kubik_documents, severities, report)
    findings += kubik_findings
    known = [*ALWAYS_ON_RULES, *rules.scorecard, *kubik_rules]
    report.notices += [*unmatched(known, settings), *severities.unknown_rules([rule.name for rule in known])]
    scorecard = Scorecard(rules.scorecard, severities)
    for cluster in run.clusters:
        findings += graded(check_references(cluster), severities)
        findings += scorecard.run(cluster)
    report.scores = scorecard.scores
    report.failures += scorecard.failures.values()
    return _completed(report, findings, run)


def lint(paths: Paths = ".", **options: Any) -> Report:
    """As `check`, with only the `input.*` and `schema.*` rules."""
    run = Run(paths, **options)
    findings = _validity(run, Severities(run.settings.config, run.settings))
    return _completed(Report(run.settings.fail_on), findings, run)


def _validity(run: Run, severities: Severities) -> list[Finding]:
    schemas = Schemas(run.settings)
    findings = [finding for cluster in run.clusters for finding in schemas.run(cluster)]
    return graded([*run.inputs.findings, *findings, *schemas.kinds_without_schema()], severities)


def _run_kubik(
    run: Run, configured: list[Manifest], severities: Severities, report: Report
) -> tuple[list[RuleInfo], list[Finding]]:
    settings, inputs = run.settings, run.inputs
    local = [manifest for manifest in inputs.manifests if manifest.group == KUBIK_GROUP]
    local = [] if settings.skip_local_rules else [*inputs.library_rules, *local]
    if settings.skip_cluster_scope:
        local = [manifest for manifest in local if manifest.kind != "ClusterRule"]
    if not (documents := [*configured, *local]):
        return [], []
    from kubevet.checks.kubik.documents import attach_applicators, rules_in
    from kubevet.checks.kubik.runner import Kubik

    rules = rules_in(documents)
    findings = list(attach_applicators(documents, rules))
    if settings.skip_cluster_scope:
        findings = []  # the rules that they miss were left out on request
    kubik = Kubik([rule for rule in rules if severities.severity(rule)])
    findings += [finding for in_target in kubik.run(run.clusters) for finding in in_target]
    report.failures += kubik.failures
    report.notices += kubik.notices
    return list(rules), graded(findings, severities)


def _completed(report: Report, findings: list[Finding], run: Run) -> Report:
    settings, inputs = run.settings, run.inputs
    report.scrub = run.scrub
    scrub_messages(findings, report.scrub)
    report.findings = in_reading_order(findings)
    report.targets = inputs.targets
    report.failures = [report.scrub(failure) for failure in report.failures]
    report.objects, report.skipped = len(inputs.manifests), inputs.skipped
    report.files = len({manifest.origin.file for manifest in inputs.manifests})
    if settings.config_file:
        report.fallback_location = Location(settings.shown(settings.config_file))
    elif inputs.manifests:
        report.fallback_location = Location(inputs.manifests[0].origin.file)
    return report
