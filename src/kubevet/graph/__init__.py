"""The objects of one target, indexed, linked and grouped into packages."""
