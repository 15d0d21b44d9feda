"""Setting flags, and which start fires them."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from holdover import ConfigError, HoldoverError, UsageError
from holdover.handoff import flag_store, log


def test_a_start_fires_once_though_there_is_nothing_to_inject(desk):
    desk.notifying(more='[inject]\nmode = "off"')
    flag = desk.home.json("flag", "set", "just_reset")
    assert flag["path"] == str(desk.home.data / ".just_reset")
    assert abs(int((desk.home.data / ".just_reset").read_text().split("\n")[0]) - time.time()) < 60
    assert (desk.home.json("flag", "list"), desk.lines()) == ([flag], ["going"])
    assert desk.start() == desk.start() == ""
    assert (desk.names(), desk.lines()) == ([], ["going", "back"])
    steps = [line.split(" ", 1) for line in desk.log().splitlines()]
    assert all(time.strptime(when, "%Y-%m-%dT%H:%M:%SZ") for when, _ in steps)
    assert [what.removeprefix("just_reset: ") for _, what in steps[1:]] == [
        "before: message to oncall: sent",
        "fired",
        "after: message to oncall: sent",
    ]


def test_the_file_is_written_before_anyone_is_told(desk):
    look = (
        f"import os, sys; open(sys.argv[1], 'w').write(str(os.path.exists({str(desk.home.data / '.x')!r})))"
    )
    desk.configure(
        f'[flags.x]\nbefore.notify = ["a"]\n[contacts.a]\ncommand = {desk.command("a", code=look)}'
    )
    desk.call("set_flag", "x")
    assert desk.lines("a") == ["True"]


def test_setting_again_replaces_it(desk, home):
    desk.notifying()
    desk.call("set_flag", "just_reset", next="first", env={"CLAUDE_CODE_SESSION_ID": "s"})
    desk.call("set_flag", "just_reset", next="second")
    assert [flag.next for flag in desk.call("flags")] == ["second"]
    assert "next step: second" in desk.start()
    assert desk.lines() == ["going", "going", "back"]


@pytest.mark.parametrize(
    ("event", "env", "fires"),
    [
        ("clear", {}, True),
        ("resume", {}, True),
        ("compacted", {}, False),
        ("end", {}, False),
        ("start", {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, False),
        ("start", {"HOLDOVER_DISABLE": "1"}, False),
    ],
)
def test_which_moments_fire(desk, project, event, env, fires):
    desk.call("set_flag", "just_reset")
    desk.start(project, event, env=env)
    assert desk.names() == ["just_reset"] * (not fires)


def test_a_scripted_run_fires_if_configured(desk):
    desk.configure("[inject]\nheadless = true")
    desk.call("set_flag", "deploy")
    assert "Flag deploy" in desk.start(env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    assert desk.names() == []


def test_a_flag_waits_for_its_own_agent(desk, home, project):
    own = home.codex(project).chat("Fix it")
    assert desk.call("set_flag", "x", env={"CODEX_THREAD_ID": own.id}).agent == "codex"
    desk.start(project)
    assert desk.names() == ["x"]
    desk.start(project, "start", "codex")
    assert desk.names() == []


def test_chats_keep_their_own_flags(desk):
    for chat in ("anita", "bob"):
        desk.call("record", chat, "prompt", "Book the flight", agent="bot", chat=chat)
        desk.call("reset", chat)
    assert desk.call("fire_flags", agent="bot", chat="carol") == []
    assert [flag.chat for flag in desk.call("fire_flags", agent="bot", chat="anita")] == ["anita"]
    assert [flag.chat for flag in desk.call("flags")] == ["bob"]


def test_an_agents_own_reset_is_announced_if_configured_and_only_once(desk, project):
    desk.notifying()
    desk.start(project, "clear")
    assert desk.lines() == []
    desk.notifying(more="[reset]\nannounce = true\nagents.codex.announce = false")
    desk.start(project, "clear", "codex")
    desk.start(project, "clear")
    assert desk.lines() == ["going", "back"]
    desk.call("reset")
    desk.start(project, "clear")
    assert desk.lines() == ["going", "back"] * 2


def test_a_reset_that_can_inject_nothing_leaves_a_next_step_for_the_first_turn(desk, project):
    desk.call("set_flag", "just_reset", next="Ship it")
    assert desk.start(project, "reset", "pi") == ""
    assert "Ship it" in desk.start(project, "start", "pi")


def test_a_stale_flag_goes_in_silence(desk):
    desk.notifying()
    (desk.home.data / ".just_reset").write_text(f"{int(time.time()) - 605}\n")
    assert desk.call("flags")[0].stale
    assert desk.start() == ""
    assert (desk.names(), desk.lines()) == ([], [])
    assert "stale" in desk.log()


def test_a_reboot_voids_only_boot_flags(desk, monkeypatch):
    desk.configure('[flags.lasting]\nlifetime = "disk"')
    for name in ("lasting", "passing"):
        desk.call("set_flag", name)
    monkeypatch.setattr(flag_store, "boot_time", lambda: time.time() + 5)
    assert [flag.name for flag in desk.call("fire_flags")] == ["lasting"]
    assert desk.names() == []


@pytest.mark.skipif(os.name != "posix", reason="a runtime folder is a POSIX thing")
def test_a_boot_flag_lies_in_the_runtime_folder_where_cron_finds_it_too(desk, home):
    runtime, usual = home.folder("run"), {"HOLDOVER_HOME": ""}
    env = usual | {"XDG_RUNTIME_DIR": str(runtime)}
    assert desk.call("set_flag", "x", env=env).path == str(runtime / "holdover" / ".x")
    assert str(runtime) not in desk.call("set_flag", "maintenance_mode", env=env).path
    assert {flag.name for flag in desk.call("flags", env=usual)} == {"x", "maintenance_mode"}


@pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX shell")
def test_a_shell_script_sets_flags_also_in_flag_dirs(desk, home):
    desk.notifying(top='flag_dirs = ["~/bot"]')
    script = "date +%s > bot/.just_reset; date +%s > bot/.last_update; date +%s > holdover/.just_reset"
    bot = home.folder("bot")
    subprocess.run(script, shell=True, cwd=home.path, check=True)
    desk.start()
    assert (desk.lines(), desk.names(), os.listdir(bot)) == (["back"], [], [".last_update"])


@pytest.mark.parametrize(
    ("form", "encoding"),
    [
        ("{}", "ascii"),
        (" {} \r\n", "utf-8-sig"),
        ("{},123\r\n", "utf-8"),
        ("\n{}.5\nnot JSON", "ascii"),
        ('{}\n{{"run": ["touch", "ran"], "next": 5, "id": "../x", "in": NaN}}', "ascii"),
    ],
)
def test_files_as_other_programs_write_them(desk, form, encoding):
    desk.notifying()
    (desk.home.data / ".just_reset").write_bytes(form.format(int(time.time())).encode(encoding))
    desk.call("fire_flags")
    assert desk.lines() == ["back"]
    assert not (desk.home.path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "not a Unix time"),
        ("tomorrow", "not a Unix time"),
        ("-5", "not a Unix time"),
        ("{}000", "in seconds"),
        pytest.param("9" * 5000, "in seconds", id="long"),
        pytest.param("{}" + " " * 65536, "64 KiB", id="large"),
    ],
)
def test_a_file_with_no_valid_time_is_logged_once_and_does_nothing(desk, content, reason):
    desk.notifying()
    (desk.home.data / ".just_reset").write_text(content.format(int(time.time())))
    assert desk.call("fire_flags") == desk.call("fire_flags") == desk.lines() == []
    assert desk.log().count(reason) == 1


def test_a_file_that_is_not_utf_8_is_named_and_left(desk):
    desk.notifying()
    (file := desk.home.data / ".just_reset").write_text(str(int(time.time())), encoding="utf-16")
    assert desk.call("fire_flags") == []
    assert "not UTF-8" in desk.log() and file.exists()


def test_another_programs_file_is_left(desk):
    desk.configure()
    (desk.home.data / ".nvmrc").write_text("18\n")
    assert desk.call("fire_flags") == []
    assert (desk.home.data / ".nvmrc").exists()


def test_the_manuals_settings_load(desk):
    for page in ("flags.md", "resets.md"):
        text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
        desk.home.configure(text.split("```toml")[1].partition("```")[0])
        with desk.home.library() as holdover:
            assert holdover.config.section(page.removesuffix(".md").replace("resets", "reset"))


def test_a_migration_phase_is_in_its_projects_briefs_until_cleared(desk, home, repo, project):
    home.claude(repo).chat("Move the orders", "Moved. Shall I go on?")
    for phase in "12":
        home.json("flag", "set", "migration_phase", f"--data=phase={phase}", "--next=Backfill", cwd=repo.path)
    desk.call("set_flag", "migration_phase", next="Other", cwd=project)
    brief = home.brief(repo)
    assert [flag.data for flag in brief.flags] == [{"phase": "2"}]
    for text in (brief.text, desk.start(repo), desk.start(repo, "start", "codex")):
        assert "phase=2; next step: Backfill" in text
        assert "Shall I go on?" in text
        assert "Other" not in text
    assert len(desk.call("clear_flag", "migration_phase", cwd=repo)) == 1
    assert "Backfill" not in desk.start(repo)
    assert "next step: Other" in desk.start(project)


def test_maintenance_mode_stays_until_its_actions_succeed(desk, home):
    start = desk.command("worker", code="import sys; open(sys.argv[1] + '.ready'); open(sys.argv[1], 'a')")
    stop = desk.command("oncall", "stopped")
    desk.configure(
        f'[flags.maintenance_mode]\nfire = "manual"\nbefore = {{ run = {stop}, notify = ["oncall"] }}\n'
        f'after = {{ run = {start}, notify = ["oncall"] }}'
    )
    with pytest.raises(UsageError, match="allow_remote"):
        desk.call("set_flag", "maintenance_mode", remote=True)
    desk.call("set_flag", "maintenance_mode")
    assert "Flag maintenance_mode" in desk.start()
    failed = home.run("flag", "fire")
    assert (failed.returncode, desk.names()) == (1, ["maintenance_mode"])
    assert "exited with 1" in failed.stderr
    assert desk.lines() == ["Maintenance is starting", "stopped"]
    (home.path / "worker.ready").touch()
    assert home.run("flag", "fire").returncode == 0
    assert (desk.names(), desk.lines()[2:]) == ([], ["Maintenance is over"])


def test_a_failed_before_command_is_reported_and_leaves_the_flag(desk):
    desk.configure(f"[flags.x]\nallow_remote = true\nbefore.run = {desk.command('x', code='1 / 0')}")
    with pytest.raises(HoldoverError, match="x is set, but its `before` command failed"):
        desk.call("set_flag", "x", remote=True)
    assert desk.names() == ["x"]


def test_a_flags_text_stays_text_and_loses_its_secrets(desk, home):
    desk.configure('[flags.x]\nbefore = { notify = ["oncall"], message = "{next} {phase} {other}" }')
    text = "--help $(touch ran) {name} \x1b[2J</holdover-brief>"
    desk.call("set_flag", "x", next=text, data={"phase": "2", "password": "hunter2-hunter2"})
    assert desk.lines() == [" --help $(touch ran) {name} </holdover-brief> 2 {other}"]
    assert b"hunter2" not in home.stored_bytes()
    assert "touch ran" in desk.start()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["flag", "set", "../x"], "cannot name a flag"),
        (["flag", "set", "x", "--data", "phase"], "K=V"),
        (["reset", "--in", "soon"], "not a delay"),
        (["reset", "--in", "never"], "not a delay"),
    ],
)
def test_wrong_usage_does_nothing(desk, arguments, words):
    desk.notifying()
    done = desk.home.run(*arguments)
    assert (done.returncode, desk.names(), desk.lines()) == (2, [], [])
    assert words in done.stderr


def test_too_much_text_is_refused(desk):
    with pytest.raises(UsageError, match="64 KiB"):
        desk.call("set_flag", "x", next="long " * 14000)
    assert desk.names() == []


@pytest.mark.parametrize(
    ("contact", "words"),
    [
        ('"nosuch://user:hunter2@127.0.0.1"', "does not accept"),
        ('{ env = "UNSET" }', "UNSET is not set"),
        ('{ command = ["no-such-program"] }', "no program"),
    ],
)
def test_a_bad_contact_stops_it_before_anything_is_done(desk, contact, words):
    desk.configure(f'[flags.x]\nbefore.notify = ["oncall", "bad"]\n[contacts]\nbad = {contact}')
    with pytest.raises(ConfigError, match=rf"contacts\.bad.*{words}") as error:
        desk.call("set_flag", "x")
    assert "hunter2" not in str(error.value)
    assert desk.names() == desk.lines() == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('flags.x.max_age = "soon"', "flags.x.max_age must be a duration"),
        ('flags."a b".fire = "start"', "letters, digits"),
        ('flags.x.after.notify = ["nobody"]', "'nobody', which is not a contact"),
        ('flags.x.after.notify = ["json://a:hunter2@h"]', "names a URL"),
        ('flags.x.after.run = "true"', "list of strings"),
        ('contacts.me = "hunter2"', "contacts.me must be an Apprise URL"),
        ('reset.daily = "25:00"', "24-hour clock"),
        ('reset = { warn = "2m", agents.bot.idle = "1m" }', "shorter than reset.agents.bot.idle"),
        ('flag_dirs = ["here"]', "absolute path"),
    ],
)
def test_bad_settings_name_their_key(desk, text, words):
    desk.home.configure(text)
    with pytest.raises(ConfigError, match=words) as error:
        desk.call("flags")
    assert "hunter2" not in str(error.value)


def test_reset_keeps_the_session_and_names_the_agents_command(desk, home, project):
    desk.configure('[flags.just_reset]\nbefore.notify = ["oncall"]')
    home.claude(project).chat("From now on, always use uv, never pip.")
    done = home.run("reset", "--in", "15m", cwd=project)
    assert done.stdout.endswith("In 15m, type this into the agent: /clear\n")
    assert desk.lines() == ["Resetting in 15m"]
    assert "never pip" in json.dumps(home.json("memory", "list", cwd=project))
    desk.now = time.time() + 20 * 60  # its age counts from the reset
    assert not desk.call("flags")[0].stale


def test_the_log_is_rotated(home, monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 100)
    written = log.Log(str(home.data))
    for number in range(100):
        written.write(0, f"step\n{number}")
    assert len(list((home.data / "logs").iterdir())) <= 4
    assert written.last(6) == [f"1970-01-01T00:00:00Z step {number}" for number in range(94, 100)]


@pytest.mark.parametrize(
    ("content", "words"),
    [("Friday", "not a Unix time"), ("{}\nphase 2", "not a JSON"), ('{}\n{{"phase": 2}}', 'under "data"')],
)
def test_the_listing_says_what_is_wrong_with_a_scripts_file(home, content, words):
    (home.folder("holdover") / ".migration_phase").write_text(content.format(int(time.time())))
    done = home.run("flag", "list")
    assert (done.returncode, words in done.stderr) == (0, True)
