"""Admission webhooks and policies."""

from kubevet.checks.schema.validation.admissionregistration import (  # noqa: F401 - each declares its rules
    matching,
    policies,
    webhooks,
)
