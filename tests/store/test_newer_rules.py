"""Two releases that share a store: only the newer one knows that "zebrafish" is a secret."""

import re
from contextlib import contextmanager

import pytest

from holdover import digest, redact
from holdover.store import clean

SAID = "Open the vault with zebrafish"


@pytest.fixture
def newer(monkeypatch):
    @contextmanager
    def running():
        with monkeypatch.context() as patch:
            patch.setattr(redact, "VERSION", redact.VERSION + 1)
            patch.setattr(digest, "VERSION", digest.VERSION + 1)
            for module in ("scan", "excerpt"):
                patch.setattr(
                    f"holdover.redact.{module}.find",
                    lambda text: [found.span() for found in re.finditer("zebrafish", text)],
                )
            clean._short.cache_clear()
            yield
        clean._short.cache_clear()

    return running


def sync(home):
    with home.library() as holdover:
        return holdover.sync()


def test_case_47_an_older_release_does_not_read_everything_again(home, project, newer):
    home.claude(project).chat(SAID, "Which vault?")
    with newer():
        sync(home)
    assert sync(home).updated == 0
    assert b"zebrafish" not in home.stored_bytes()


def test_case_47_an_older_release_adds_to_a_session_and_undoes_nothing(home, project, newer):
    session = home.claude(project).prompt(SAID).run("unlock zebrafish", "zebrafish accepted").reply("Open.")
    with newer():
        sync(home)
    before = home.events(session.id)
    for text in ("Now list it", "And close it"):
        session.chat(text, "Done.")
        sync(home)
    after = home.events(session.id)
    assert after[:3] == before
    assert [event.text for event in after[3:]] == ["Now list it", "Done.", "And close it", "Done."]
    assert b"zebrafish" not in home.stored_bytes()


def test_the_newer_release_redacts_what_the_older_one_added(home, project, newer):
    with newer():
        sync(home)
    home.claude(project).chat(SAID, "Which vault?")
    sync(home)
    assert b"zebrafish" in home.stored_bytes()
    with newer():
        sync(home)
    assert b"zebrafish" not in home.stored_bytes()
