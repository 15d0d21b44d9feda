"""Sessions that open with the same request."""

REQUEST = "Add caching to the invoices"


def titles(home, *sessions):
    found = {session.id: session.title for session in home.sessions()}
    return [found[session.id] for session in sessions]


def test_an_outcome_or_a_file_only_qualifies_the_request(home, project):
    blocked = home.claude(project).chat(REQUEST, "I cannot reach Redis.")
    edited = home.codex(project).prompt(REQUEST).edit("cache.py").reply("Done.")
    terse = home.claude(project).chat(REQUEST, "Done.")
    assert titles(home, blocked, edited, terse) == [
        f"{REQUEST} (I cannot reach Redis)",
        f"{REQUEST} (cache.py)",
        REQUEST,
    ]


def test_a_later_request_that_says_what_the_work_is_stands_alone(home, project):
    tasks = ["Fix the rounding of cart totals", "Export the invoices as CSV"]
    sessions = [home.claude(project).chat("Read the contributing guide").chat(task) for task in tasks]
    assert titles(home, *sessions) == tasks


def test_a_fork_leaves_the_original_its_title(home, project):
    original = home.claude(project).prompt(REQUEST).edit("a.py").reply("Done.")
    fork = original.fork(home.path, ago=600).prompt("try redis").edit("r.py").reply("Done.")
    assert titles(home, original, fork) == [REQUEST, f"{REQUEST} (try redis)"]
