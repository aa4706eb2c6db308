"""PodDisruptionBudget."""

from kubevet.checks.schema.constraints import at_most_100_percent
from kubevet.checks.schema.declare import Field, at_most_one, define

define(
    "policy.v1.PodDisruptionBudgetSpec",
    {
        "minAvailable": at_most_100_percent,
        "maxUnavailable": at_most_100_percent,
        "unhealthyPodEvictionPolicy": Field(is_pointer=True),
    },
    checks=[at_most_one("minAvailable maxUnavailable")],
)
