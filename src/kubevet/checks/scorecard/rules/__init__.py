"""The built-in rules. Importing a module declares its rules."""

from kubevet.checks.scorecard.rules import (
    addresses,
    annotation_domains,
    cluster_access,
    container_security,
    crd_order,
    exceptions,
    governance,
    images,
    monitors,
    reliability,
    resources,
    secret_sources,
    service_identity,
    workload_identity,
)

__all__ = [
    "addresses",
    "annotation_domains",
    "cluster_access",
    "container_security",
    "crd_order",
    "exceptions",
    "governance",
    "images",
    "monitors",
    "reliability",
    "resources",
    "secret_sources",
    "service_identity",
    "workload_identity",
]
