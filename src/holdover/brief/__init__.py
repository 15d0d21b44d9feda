"""A session's digest -> live checks -> the next step -> text."""
