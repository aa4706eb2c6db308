"""Links between objects."""
