"""A mistake in config.toml stops only the part that holds it, and the user is told."""

import pytest

QUESTION = "Should I round up or down?"
MEMORY = "Never push to main."


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('colour = "blue"', "colour"),
        ("[future]\nsize = 3", "future"),
        ("[inject]\nmax_aeg = 7", "inject.max_aeg"),
        ("[inject]\nmax_age = 7", "inject.max_age"),
        ('[projects."~/a"]\nverfy = ["/usr/bin/make"]', "verfy"),
        ('[flags.deploy]\nafter.notify = ["nobody"]', "nobody"),
        ('exclude = ["~/secret"]\nstore = "~/data"', "store"),
    ],
)
def test_case_51_the_hook_briefs_and_names_the_key(hook, home, project, asked, text, key):
    with home.library() as holdover:
        holdover.remember(MEMORY, cwd=project)
    home.configure(text)
    context = hook(project)
    assert QUESTION in context and MEMORY in context
    assert key in hook.message and "config.toml" in hook.message


def test_case_51_the_rest_of_the_settings_hold(hook, home, project, asked):
    secret = home.folder("secret")
    home.claude(secret).chat("Plan the merger", "Whom should I tell?")
    home.configure('colour = "blue"\nexclude = ["~/secret"]')
    ending = home.claude(project, ago=60).chat("From now on always use tabs.")
    hook(project, "end", session=ending.id)
    hook.settle()
    assert hook(secret) == "" and "colour" in hook.message
    assert b"merger" not in home.stored_bytes()
    home.configure('[inject]\nmode = "off"\ncolour = "blue"')
    assert hook(project) == "" and "colour" in hook.message
    home.configure("")
    with home.library() as holdover:
        assert [memory.text for memory in holdover.memories(project)] == ["From now on always use tabs."]


@pytest.mark.parametrize(
    "text",
    [
        'exclude = "~/secret"',
        'exclude = ["~/secret", 5]',
        'exlude = ["secret"]',
        'excluded_projects = ["secret"]',
        'ignore = ["~/secret"]',
        '[inject]\nexclude = ["secret"]',
        '[contacts]\nexclude = ["secret"]',
        '[privacy]\nExclude = ["secret"]',
        '[exclude]\npaths = ["secret"]',
        '[projects."~/secret"]\nexclude = true',
    ],
)
def test_case_51_with_exclude_unread_nothing_new_is_indexed(hook, home, project, asked, text):
    secret = home.folder("secret")
    home.claude(secret).chat("An old plan", "Which plan should I take?")
    home.sync()
    home.configure(text)
    new = home.claude(secret, ago=60).chat("Plan the merger", "Whom should I tell?")
    home.claude(project, ago=60).chat("Migrate the ledger")
    hook(secret, "end", session=new.id)
    assert hook(secret) == hook(secret, "compacted", session=new.id) == ""
    context = hook(project)
    assert QUESTION in context and "Newer work may be missing" in context
    assert "nothing new is indexed" in hook.message
    hook.settle()
    assert not any(word in home.stored_bytes() for word in (b"merger", b"ledger"))


def test_what_the_last_sound_settings_hid_stays_hidden(hook, home, project, asked):
    home.sync()
    home.configure(f"exclude = ['{project}']")
    home.sync()
    home.configure("exclude = true")
    assert hook(project) == ""


def test_a_flag_waits_while_its_settings_hold_a_mistake(hook, home, project, asked):
    def pending():
        home.configure("")
        return [flag["name"] for flag in home.json("flag", "list", cwd=project)]

    home.json("flag", "set", "just_reset", cwd=project)
    home.configure('[flag.just_reset]\nafter.run = ["true"]')
    assert QUESTION in hook(project) and "flags wait" in hook.message
    assert pending() == ["just_reset"]
    home.configure('colour = "blue"')
    hook(project)
    hook.settle()
    assert pending() == []
