"""Times kubevet beside its peers."""
