"""Security rules on what a pod's containers may do."""

from collections.abc import Iterator

from kubevet.checks.scorecard.contexts import ManifestContext
from kubevet.checks.scorecard.rule import rule
from kubevet.model.fields import mapping
from kubevet.model.finding import Fault
from kubevet.model.kinds import WORKLOADS


@rule(
    "security.noPrivileged",
    "manifest",
    severity="error",
    description="No container is privileged",
    tags=["cis-benchmark"],
    kinds=WORKLOADS,
    grant="privileged",
    sees_tests=True,
)
def no_privileged(ctx: ManifestContext) -> Iterator[Fault]:
    """A privileged container has every capability and every device of its node, so whoever breaks
    into it owns the node. Most programs that ask for it need only one capability.

    Example:
          apiVersion: v1
          kind: Pod
          metadata: {name: web}
          spec:
            containers:
            - name: web
              image: shop/web:1.4.2
        -     securityContext: {privileged: true}
        +     securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}
    """
    for container in ctx.pod.containers:
        if mapping(container.data.get("securityContext")).get("privileged") is True:
            yield Fault(
                f"container '{container.name}' is privileged",
                (*container.steps, "securityContext", "privileged"),
                "add only the capabilities that it needs, or give its package the privileged grant",
            )
