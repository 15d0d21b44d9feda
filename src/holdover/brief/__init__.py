"""A session's gist -> live checks -> the next step -> text."""
