"""The CEL rules of a CRD's `x-kubernetes-validations`."""

from kubevet.checks.schema.cel.definition import compile_problems
from kubevet.checks.schema.cel.evaluation import rule_problems

__all__ = ["compile_problems", "rule_problems"]
