import pytest


@pytest.fixture
def search(home):
    """Sync, then search."""

    def run(query, cwd=None, limit=10, env=None, **filters):
        with home.library(**env or {}) as holdover:
            holdover.sync()
            return holdover.search(query, cwd, limit, **filters)

    return run


@pytest.fixture
def found(search):
    """The ids of a search's hits."""
    return lambda *arguments, **options: [hit.session.id for hit in search(*arguments, **options)]
