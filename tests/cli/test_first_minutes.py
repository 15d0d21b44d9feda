"""A newcomer's first commands: with no session, `demo`, and `install`."""

import time


def test_with_no_session_it_says_where_it_looked_and_what_to_try(home):
    done = home.run()
    assert done.returncode == 0
    assert all(
        words in done.stdout for words in ("~/.claude", "~/.codex", "holdover demo", "holdover install")
    )


def test_the_demo_briefs_its_own_week_and_touches_nothing(home, project, tmp_path):
    home.claude(project).chat("Fix the cart", "Round up?")
    home.configure("not = [toml")
    before, scratch = sorted(home.path.rglob("*")), tmp_path / "scratch"
    scratch.mkdir()
    brief = home.json("demo", env={"TMPDIR": str(scratch)})
    assert "five tries" in brief["question"]["text"] and len(brief["thread"]["sessions"]) == 3
    assert "changed" in {check["verdict"] for check in brief["checks"]}
    assert sorted(home.path.rglob("*")) == before and list(scratch.iterdir()) == []


def test_the_demo_needs_no_git_and_runs_no_other_command(home):
    assert "Next step?" in home.run("demo", env={"PATH": ""}).stdout
    for refused in (["install"], ["resume", "--in", "codex"]):
        assert home.run("demo", *refused).returncode == 2


def test_install_and_doctor_agree_about_a_machine_with_no_agent(home):
    install, doctor = (home.run(command, env={"PATH": ""}) for command in ("install", "doctor"))
    assert (install.returncode, doctor.returncode) == (1, 1)
    assert "found none of" in install.stderr and "found none of" in doctor.stdout


def test_install_says_what_comes_next_and_starts_the_first_index(home, project):
    session = home.claude(project).chat("Fix the cart", "Round up?")
    assert "next start" not in home.run("install", "claude-code", "--dry-run").stdout
    assert "At its next start" in home.run("install", "claude-code").stdout.splitlines()[-1]
    until = time.monotonic() + 60
    with home.library() as holdover:
        while not holdover.sessions() and time.monotonic() < until:
            time.sleep(0.1)
        assert [each.id for each in holdover.sessions()] == [session.id]
