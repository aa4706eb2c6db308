"""The files that `new-rule` writes. Both languages start from the same rule, so they share its test."""

from string import Template

PYTHON = Template('''\
from kubevet import rule


@rule(
    "$name",
    level="manifest",
    severity="error",
    kinds=["Deployment.apps"],
    description="Every Deployment names its team",
)
def check(ctx):
    """Say here why the rule matters. `kubevet explain` shows this text."""
    labels = (ctx.resource.get("metadata") or {}).get("labels") or {}
    if not labels.get("team"):
        yield {"message": "has no team label", "path": "metadata.labels", "help": "add the label"}
''')

KUBIK = Template("""\
apiVersion: kubevious.io/v1alpha1
kind: ClusterRule
metadata:
  name: "$name"
spec:
  summary: Every Deployment names its team
  description: Say here why the rule matters.
  target: |
    Api('apps').Kind('Deployment')
  rule: |
    if (!item.labels.team) {
      error('has no team label', 'metadata.labels');
    }
""")

TEST = Template("""\
# Run with `kubevet test`. Each finding must match one entry of `expect`; * stands for any text.
rules: ["$file"]
tests:
  - name: a Deployment without a team is reported
    manifests: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
    expect:
      - {severity: error, kind: Deployment, resource: web, message: "*team label*"}

  - name: a Deployment with a team passes
    manifests: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        labels: {team: shop}
    expect: []
""")
