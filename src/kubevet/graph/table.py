"""Which field of which kind points at what."""

from typing import NamedTuple

from kubevet.graph.index import PODS
from kubevet.model.kinds import CLAIM, CLUSTER_ROLE_BINDING, MONITORS, ROLE, ROLE_BINDING


class Reference(NamedTuple):
    """One row. Paths are dotted, and pass through lists.

    `at` leads to a name, or to a mapping in which the later paths start.
    """

    source: str  # a kind, or PODS for the pod spec of any kind
    at: str
    to: str
    name: str = "name"
    namespace: str = ""
    kind: str = ""  # a field that overrides the kind of `to`
    group: str = ""  # a field that overrides its group, as a group or an apiVersion
    when: tuple[str, str] | None = None  # a field and the value that it must have
    selects: bool = False  # `at` is a label selector


def _container(at: str, to: str) -> list[Reference]:
    return [Reference(PODS, f"{field}.{at}", to) for field in ("containers", "initContainers")]


TABLE = [
    *_container("env.valueFrom.configMapKeyRef", "ConfigMap"),
    *_container("env.valueFrom.secretKeyRef", "Secret"),
    *_container("envFrom.configMapRef", "ConfigMap"),
    *_container("envFrom.secretRef", "Secret"),
    Reference(PODS, "volumes.configMap", "ConfigMap"),
    Reference(PODS, "volumes.secret", "Secret", name="secretName"),
    Reference(PODS, "volumes.projected.sources.configMap", "ConfigMap"),
    Reference(PODS, "volumes.projected.sources.secret", "Secret"),
    Reference(PODS, "volumes.persistentVolumeClaim.claimName", CLAIM),
    Reference(PODS, "imagePullSecrets", "Secret"),
    Reference(PODS, "serviceAccountName", "ServiceAccount"),
    Reference(PODS, "serviceAccount", "ServiceAccount"),
    Reference("Service", "spec.selector", PODS, selects=True),
    *(Reference(monitor, "spec.selector", "Service", selects=True) for monitor in sorted(MONITORS)),
]
for _binding in (ROLE_BINDING, CLUSTER_ROLE_BINDING):
    TABLE += [
        Reference(_binding, "roleRef", ROLE, kind="kind"),
        Reference(
            _binding, "subjects", "ServiceAccount", namespace="namespace", when=("kind", "ServiceAccount")
        ),
    ]
