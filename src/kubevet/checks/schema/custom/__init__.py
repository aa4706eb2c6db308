"""Custom resources, against their CRDs or JSON Schemas."""
