"""Each sort of file gives the same findings at the same lines, however an editor saved it."""

import json

import pytest

import kubevet
from support.manifests import deployment, to_yaml

WEB = to_yaml(deployment("web"))
CONFIGURED = {
    "web.json": json.dumps(deployment("web", spec={"replicaz": 2}), indent=2) + "\n",
    "kubevet.yaml": "# Für den Shop\ndefaultNamespace: shop\nscorecard:\n  enable: false\n",
}
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "values.yaml": "# Für den Shop\nimmutable: perhaps\n",
    "templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"
    "immutable: {{ .Values.immutable }}\n",
}
KUSTOMIZATION = {
    "kustomization.yaml": "resources:\n- web.yaml\npatches:\n- path: patch.yaml\n",
    "web.yaml": WEB,
    "patch.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicaz: 2\n",
}
SAVERS = {
    "plain": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last line end": lambda text: text.rstrip().encode(),
}
pytestmark = pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)


def faults(project, files, save):
    project.write({name: save(text) for name, text in files.items()})
    return [(f.rule, f.namespace, f.file, f.line) for f in kubevet.lint(root=project.root).findings]


def test_json_and_the_configuration(project, save):
    line = CONFIGURED["web.json"].partition("replicaz")[0].count("\n") + 1
    assert faults(project, CONFIGURED, save) == [("schema.unknownField", "shop", "web.json", line)]


def test_a_chart(project, helm, save):
    expected = ("schema.wrongType", "default", "templates/a.yaml", 5)
    if save is SAVERS["PowerShell"]:  # Helm itself cannot read values in UTF-16
        expected = ("input.renderFailed", None, "values.yaml", 1)
    assert faults(project, CHART, save) == [expected]


def test_a_kustomization(project, kustomize, save):
    assert faults(project, KUSTOMIZATION, save) == [("schema.unknownField", "default", "patch.yaml", 6)]
