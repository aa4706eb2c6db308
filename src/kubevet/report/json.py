"""The report as JSON."""

from typing import Any

import orjson

from kubevet.model.inert import inert_quoted
from kubevet.model.manifest import Unit
from kubevet.model.report import Report


def dump(value: Any) -> str:
    return inert_quoted(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode())


def render(report: Report) -> str:
    packages = [
        {
            "namespace": score.namespace,
            "instance": score.instance,
            "owner": score.owner,
            "objects": score.objects,
            "score": score.percent,
        }
        for score in report.scores
    ]
    return dump(
        {
            "findings": [finding.to_dict() for finding in report.findings],
            "summary": report.summary,
            "packages": packages,
            "targets": [
                {
                    "name": target.name,
                    "units": [_unit(unit) for unit in target.units if unit.manifests or unit.failure],
                }
                for target in report.targets
            ],
            "notices": report.notices,
            "failures": report.failures,
        }
    )


def _unit(unit: Unit) -> dict[str, Any]:
    return {"path": unit.path, "kind": unit.kind, "objects": len(unit.manifests), "notChecked": unit.failure}
