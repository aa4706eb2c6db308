"""CustomResourceDefinitions."""

from kubevet.checks.schema.validation.apiextensions import definition, structural

__all__ = ["definition", "structural"]
