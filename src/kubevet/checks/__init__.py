"""Everything that turns manifests into findings."""
