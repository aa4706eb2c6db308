"""Kubik rule documents, and a way to see what a script's expression comes to."""

import json

from support.manifests import config_map, manifest

API_VERSION = "kubevious.io/v1alpha1"
CONFIG_MAPS = "Api('').Kind('ConfigMap')"


def cluster_rule(name, rule="warning('seen')", target=CONFIG_MAPS, **spec):
    return manifest(API_VERSION, "ClusterRule", name, spec={"target": target, "rule": rule, **spec})


def local_rule(name, namespace, *scripts, **spec):
    return manifest(API_VERSION, "Rule", name, namespace, spec=cluster_rule(name, *scripts, **spec)["spec"])


def applicator(rule, namespace, **spec):
    spec["clusterRuleRef"] = {"name": rule}
    return manifest(API_VERSION, "RuleApplicator", f"use-{rule}", namespace, spec=spec)


def library(*paths):
    return manifest(API_VERSION, "Library", "ours", spec={"rules": [{"path": path} for path in paths]})


def said(run, field="message"):
    """One field of the Kubik findings, sorted, for each rule that has any."""
    by_rule = {}
    for finding in run.where("kubik.*"):
        by_rule.setdefault(finding["rule"].removeprefix("kubik."), []).append(finding[field])
    return {rule: sorted(values) for rule, values in by_rule.items()}


def evaluate(project, expressions, objects=()):
    """What each expression gives in the `rule` script of a ConfigMap in the namespace `shop`."""
    rules = [
        cluster_rule(f"r{number}", f"warning(JSON.stringify([{expression}]))", f"{CONFIG_MAPS}.name('probe')")
        for number, expression in enumerate(expressions)
    ]
    inputs = [*objects, config_map("probe", namespace="shop")]
    run = project.write({"rules.yaml": rules, "objects.yaml": inputs}).check()
    assert run.code != 2, run.stderr
    messages = said(run)
    return {text: json.loads(messages[f"r{number}"][0])[0] for number, text in enumerate(expressions)}
