"""What is done to all findings on their way into the report."""

from collections.abc import Iterable

from kubevet.model.finding import Finding
from kubevet.model.secrets import Scrubber
from kubevet.policy.severity import Severities


def graded(findings: Iterable[Finding], severities: Severities) -> list[Finding]:
    """Applies the overrides to findings that came with a severity of their own."""
    kept = []
    for finding in findings:
        subject = finding.subject
        if severity := severities.severity(finding.info, subject.namespace, subject.owner, finding.severity):
            finding.severity = severity
            kept.append(finding)
    return kept


def scrub_messages(findings: Iterable[Finding], scrub: Scrubber) -> None:
    for finding in findings:
        if finding.info.quotes_values:
            fault = finding.fault
            fault.message, fault.help = scrub(fault.message), fault.help and scrub(fault.help)


def in_reading_order(findings: list[Finding]) -> list[Finding]:
    """Those about files, then by object in input order, then those about the whole cluster."""

    def position(finding: Finding) -> float:
        if manifest := finding.subject.manifest:
            return manifest.order
        return -1 if finding.location else float("inf")

    return sorted(findings, key=position)
