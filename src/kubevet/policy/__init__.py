"""The team's decisions: configuration, severity and what is hidden."""
