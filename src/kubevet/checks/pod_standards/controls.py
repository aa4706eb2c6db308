"""The table of controls, by level and topic."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kubevet.checks.pod_standards import baseline, restricted
from kubevet.checks.pod_standards.candidate import Candidate
from kubevet.model.finding import Fault


class Control(NamedTuple):
    find: Callable[[Candidate], Iterator[Fault]]
    advice: str
    needs: str | None = None  # a securityContext field without which there is nothing to find
    minors: range = range(1000)


def _since(minor: int) -> range:
    return range(minor, 1000)


_REMOVE = "remove it"
_CONFINE = "use the type RuntimeDefault or Localhost"

BASELINE = {
    "hostNamespaces": [Control(baseline.host_namespaces, _REMOVE)],
    "privileged": [Control(baseline.privileged, _REMOVE, "privileged")],
    "hostProcess": [Control(baseline.host_process, _REMOVE, "windowsOptions")],
    "extraCapabilities": [Control(baseline.extra_capabilities, _REMOVE, "capabilities")],
    "hostPath": [Control(baseline.host_paths, "use an emptyDir, a ConfigMap or a claim")],
    "hostPort": [Control(baseline.host_ports, "remove hostPort, and reach the pod through a Service")],
    "probeHost": [Control(baseline.probe_hosts, "remove host, which calls the pod itself", None, _since(34))],
    "unconfined": [
        Control(baseline.app_armor, _CONFINE, "appArmorProfile"),
        Control(baseline.app_armor_annotations, _REMOVE),
        Control(baseline.seccomp, _CONFINE, "seccompProfile", _since(19)),
        Control(baseline.seccomp_annotations, _REMOVE, None, range(19)),
        Control(baseline.se_linux, _REMOVE, "seLinuxOptions"),
        Control(baseline.unmasked_proc_as_host_user, "remove procMount", "procMount"),
    ],
    "sysctls": [Control(baseline.sysctls, _REMOVE, "sysctls")],
}
RESTRICTED = {
    "volumeTypes": [Control(restricted.volume_types, "mount it through a PersistentVolumeClaim")],
    "escalation": [
        Control(restricted.escalation, "set securityContext.allowPrivilegeEscalation: false", None, _since(8))
    ],
    "dropCapabilities": [
        Control(
            restricted.kept_capabilities, "set securityContext.capabilities.drop: [ALL]", None, _since(22)
        ),
        Control(restricted.regained_capabilities, "add only NET_BIND_SERVICE", "capabilities", _since(22)),
    ],
    "seccomp": [
        Control(
            restricted.no_seccomp,
            "set securityContext.seccompProfile.type: RuntimeDefault on the pod",
            None,
            _since(19),
        )
    ],
    "nonRoot": [
        Control(restricted.root_allowed, "set securityContext.runAsNonRoot: true"),
        Control(restricted.root_user, "set a runAsUser above 0", "runAsUser", _since(23)),
    ],
    "procMount": [Control(restricted.unmasked_proc_in_user_namespace, "remove procMount", "procMount")],
}
LEVELS = {
    level: [control for table in tables for controls in table.values() for control in controls]
    for level, tables in {"baseline": [BASELINE], "restricted": [BASELINE, RESTRICTED]}.items()
}


def breaches(candidate: Candidate, controls: Iterable[Control]) -> list[Fault]:
    faults = []
    for find, advice, needs, minors in controls:
        if (needs is None or needs in candidate.fields) and candidate.minor in minors:
            for fault in find(candidate):
                fault.help = advice
                faults.append(fault)
    return faults
