name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      UV_NO_SYNC: "1" # keep the locked versions
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - run: uv venv --python ${{ matrix.python }}
      - run: uv pip sync --require-hashes requirements.lock
      - run: uv pip install --no-deps --editable .
      - run: uv run ruff check
      - run: uv run mypy
      # Tests that need an agent, a browser or PostgreSQL skip without it; .ci/run installs those.
      # tests/conftest.py lists the tests that run on Windows.
      - run: uv run pytest --numprocesses auto --dist worksteal
