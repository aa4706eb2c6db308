"""The Pod Security Standards, for the scorecard and for a Namespace that enforces them."""
