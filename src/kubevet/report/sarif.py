"""The report as SARIF 2.1.0, with what GitHub code scanning needs."""

from urllib.parse import quote

from kubevet.model.fields import Json
from kubevet.model.finding import Finding
from kubevet.model.report import Report
from kubevet.model.rule_info import RuleInfo
from kubevet.report.json import dump
from kubevet.syntax.location import Location
from kubevet.version import VERSION

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def render(report: Report) -> str:
    rules = {finding.rule: finding.info for finding in report.findings}
    indexes = {name: index for index, name in enumerate(rules)}
    invocation = {
        "executionSuccessful": not report.failures,
        "toolExecutionNotifications": [
            {"level": level, "message": {"text": text}}
            for level, texts in (("error", report.failures), ("warning", report.notices))
            for text in texts
        ],
    }
    run = {
        "tool": {
            "driver": {
                "name": "kubevet",
                "semanticVersion": VERSION,
                "rules": list(map(_rule, rules.values())),
            }
        },
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, indexes[finding.rule], report) for finding in report.findings],
    }
    return dump(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )


def _rule(rule: RuleInfo) -> Json:
    short = rule.description or rule.name
    reason = " ".join(rule.documentation().reason.split()) or short
    return {
        "id": rule.name,
        "shortDescription": {"text": short},
        "fullDescription": {"text": reason[:1024]},
        "help": {"text": f"{reason}\n\nFor an example, run: kubevet explain {rule.name}"},
        "defaultConfiguration": {"level": _LEVELS[rule.severity or "warning"]},
        "properties": {"tags": list(dict.fromkeys(rule.tags))},
    }


def _result(finding: Finding, rule_index: int, report: Report) -> Json:
    subject = finding.subject
    name = "/".join(filter(None, (subject.namespace, subject.instance, subject.resource)))
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": {"text": finding.message},
        "locations": [
            {
                # Code scanning drops a result that has no file.
                "physicalLocation": _physical(finding.location or report.fallback_location),
                "logicalLocations": [{"fullyQualifiedName": name, "kind": finding.level}],
            }
        ],
        "partialFingerprints": {"kubevet/v1": finding.fingerprint},
    }
    if finding.help:
        result["properties"] = {"help": finding.help}
    if related := finding.related:
        result["relatedLocations"] = [
            {"id": number, "message": {"text": f"{message} here"}, "physicalLocation": _physical(place)}
            for number, (message, place) in enumerate(related, 1)
        ]
    return result


def _physical(place: Location) -> Json:
    uri = quote(place.file, safe="/:" if "://" in place.file else "/")
    return {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": place.line or 1, "startColumn": place.column or 1},
    }
