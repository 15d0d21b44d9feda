"""Which session: project identity and selection."""
