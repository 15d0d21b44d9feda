"""The reset policy, under a clock that the tests set."""

import os
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from holdover.handoff.policy import next_daily
from holdover.store import dating
from tests.support.home import COMMAND

HOUR, DAY = 3600, 86400
NOON = (time.time() // DAY + 2) * DAY + 12 * HOUR  # ahead, so that no reboot lies in between
SAVE_STDIN = "import sys; open(sys.argv[1], 'ab').write(sys.stdin.buffer.read()); print('a reply')"
SAVE_SESSION = "import os, sys; open(sys.argv[1], 'a').write(os.environ['HOLDOVER_SESSION'] + '\\n')"

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")


@pytest.fixture(autouse=True)
def zone():
    with pytest.MonkeyPatch.context() as patch:

        def choose(name):
            patch.setenv("TZ", name)
            time.tzset()

        choose("UTC")
        yield choose
    time.tzset()


@pytest.fixture(autouse=True)
def sessions_at_their_word(monkeypatch):
    """They are dated by the tests' clock, which the store would take for one that is wrong."""
    monkeypatch.setattr(dating, "SLACK", 365 * DAY)


def policy(desk, text):
    commands = (desk.command("notices", code=SAVE_STDIN), desk.command("resets", code=SAVE_SESSION))
    desk.notifying(more="[reset]\nnotice_command = {}\ncommand = {}\n".format(*commands) + text)


def tick(desk, at):
    desk.now = NOON + at
    return [step.step for step in desk.call("tick")]


def session(home, cwd, at, agent="claude"):
    made = getattr(home, agent)(cwd)
    made.time = NOON + at - 2
    return made.chat("From now on, always use uv, never pip.")


def test_idle_warns_then_resets_once(desk, home, project):
    policy(desk, 'idle = "1h"')
    own = session(home, project, 0)
    assert tick(desk, 0) == tick(desk, HOUR - 121) == []
    assert tick(desk, HOUR - 119) == ["warning"]
    assert tick(desk, HOUR - 60) == desk.lines() == desk.call("memories", project) == []
    assert tick(desk, HOUR + 1) == ["reset"]
    assert [(flag.name, flag.agent) for flag in desk.call("flags")] == [("just_reset", "claude-code")]
    assert tick(desk, HOUR + 60) == tick(desk, 9 * DAY) == []
    assert "\n".join(desk.lines("notices")).count("about to be reset") == 1
    assert (desk.lines("resets"), desk.lines(), desk.log().count("kept")) == ([own.id], ["going"], 1)
    assert len(desk.call("memories", project)) == 1


def test_the_user_calls_an_idle_reset_off_and_the_agents_answer_does_not(desk, home, project):
    policy(desk, 'idle = "1h"')
    own = session(home, project, 0)
    assert tick(desk, HOUR - 100) == ["warning"]
    own.time = NOON + HOUR - 52
    own.chat("Wait, one more thing")
    assert tick(desk, HOUR + 1) == []
    assert tick(desk, 2 * HOUR - 100) == ["warning"]
    own.time = desk.now
    own.prompt("\n".join(desk.lines("notices"))).reply("Saved.")
    assert tick(desk, 2 * HOUR) == ["reset"]
    assert tick(desk, 4 * HOUR) == []


@pytest.mark.parametrize("times", ['idle = "1h"', 'daily = "04:00"'])
def test_turning_it_on_or_tightening_it_spares_old_history(desk, home, project, times):
    session(home, project, -DAY)
    policy(desk, 'idle = "30d"')
    assert tick(desk, -60) == []
    policy(desk, times)
    assert tick(desk, 0) == tick(desk, 3 * DAY) == desk.names() == []


def test_it_is_off_unless_set(desk, home, project):
    session(home, project, 0)
    assert tick(desk, 0) == tick(desk, 30 * DAY) == []


def test_a_machine_that_slept_catches_up_once(desk, home, project):
    policy(desk, 'daily = "04:00"\nidle = "24h"')
    session(home, project, 0)
    assert tick(desk, 0) == []
    assert tick(desk, 5 * DAY) == ["warning", "reset"]
    assert tick(desk, 5 * DAY + 60) == tick(desk, 6 * DAY) == []


def test_someone_who_is_there_when_it_wakes_gets_the_full_warning(desk, home, project):
    policy(desk, 'daily = "04:00"')
    own = session(home, project, 0)
    assert tick(desk, 0) == []
    own.time = NOON + DAY - 10
    own.chat("Good morning")
    assert (tick(desk, DAY), tick(desk, DAY + 100), tick(desk, DAY + 121)) == (["warning"], [], ["reset"])


def test_a_session_that_keeps_its_id_is_reset_each_day_that_it_is_used(desk, home, project):
    policy(desk, 'daily = "13:00"')
    own = session(home, project, 0)
    for day in (0, DAY):
        own.time = NOON + day
        own.chat("Next task")
        assert (tick(desk, day + 60), tick(desk, day + HOUR - 60)) == ([], ["warning"])
        own.time = desk.now
        own.chat("Still here")
        assert tick(desk, day + HOUR) == ["reset"]
    assert tick(desk, 2 * DAY + HOUR) == []


@pytest.mark.parametrize("month", [3, 10])
def test_daylight_saving_neither_skips_nor_doubles_a_day(zone, month):
    zone("CET-1CEST,M3.5.0,M10.5.0/3")  # 02:30 is skipped on 29 March 2026, and comes twice on 25 October
    first = datetime(2026, month, 22, 12, tzinfo=UTC).timestamp()
    due = sorted({next_daily([2, 30], first + step * 600) for step in range(8 * 144)})
    assert [datetime.fromtimestamp(each).day for each in due] == list(range(23, 32))
    assert {datetime.fromtimestamp(each).strftime("%H:%M") for each in due} <= {"02:30", "03:30"}


def test_each_agent_may_have_its_own(desk, home, project):
    policy(desk, 'idle = "1h"\nagents.codex.idle = "never"')
    own, _ = session(home, project, 0), session(home, project, 0, "codex")
    tick(desk, 0)
    tick(desk, 2 * HOUR)
    assert desk.lines("resets") == [own.id]


def test_a_session_that_was_left_for_a_new_one_or_scripted_is_not_reset(desk, home, project):
    policy(desk, 'idle = "1h"')
    session(home, project, 0)
    later = session(home, project, 60)
    home.claude(project, headless=True, ago=time.time() - NOON - 100).chat("Summarise the log")
    tick(desk, 200)
    tick(desk, 2 * HOUR)
    assert desk.lines("resets") == [later.id]


def test_a_running_command_is_left_alone(desk, home, project):
    policy(desk, 'idle = "1h"')
    own = session(home, project, 0).prompt("Train it").call("Bash", command="python train.py")
    assert tick(desk, 10) == tick(desk, 2 * HOUR) == tick(desk, 3 * HOUR) == []
    assert desk.log().count("still running") == 1
    own.time = desk.now
    own.result().reply("Trained.")
    assert tick(desk, 4 * HOUR + 10) == ["warning", "reset"]


def test_a_failing_command_is_reported_once(desk, home, project):
    desk.configure('[reset]\nidle = "1h"\ncommand = ["no-such-program"]')
    session(home, project, 0)
    tick(desk, 0)
    desk.now += 2 * HOUR
    assert "cannot run no-such-program" in desk.call("tick")[-1].error
    assert tick(desk, 3 * HOUR) == []


def test_a_bot_asks_whether_its_reset_is_due(desk):
    desk.configure('[reset.agents.bot]\nidle = "1h"')
    desk.call("record", "s1", "prompt", "Book the flight", agent="bot", time=NOON)
    answers = []
    for at in (0, HOUR - 60, HOUR):
        desk.now = NOON + at
        answers.append((due := desk.call("reset_due", "s1")) and due.step)
    desk.call("reset", "s1")
    assert [*answers, desk.call("reset_due", "s1")] == [None, "warning", "reset", None]


def test_a_bot_that_asks_late_is_still_told(desk):
    desk.configure('[reset]\nidle = "1h"')
    desk.call("record", "s1", "prompt", "Book the flight", agent="bot", time=NOON)
    desk.now = NOON + DAY
    assert desk.call("reset_due", "s1").step == "reset"


def test_watch_keeps_applying_it_and_shows_no_reply(desk, home, project):
    policy(desk, 'idle = "2s"')
    own = home.claude(project, ago=2).chat("Fix the total")
    with subprocess.Popen([COMMAND, "watch"], env=home.env, stdout=subprocess.PIPE, text=True) as watch:
        try:
            lines = [watch.stdout.readline() for _ in range(2)]
        finally:
            watch.kill()
    assert [line.split()[2] for line in lines] == ["warning", "reset"]
    assert desk.lines("resets") == [own.id]


def test_the_library_watches_and_reads_the_configuration_anew(desk, home, project):
    policy(desk, 'idle = "2s"')
    home.claude(project, ago=2).chat("Fix the total")
    stop, seen = threading.Event(), []

    def give_up(error):
        seen.append(type(error).__name__)
        stop.set()

    def spoil(step):
        seen.append(step.step)
        home.configure("[reset")

    desk.call("watch", spoil, on_error=give_up, stop=stop)
    assert (seen[0], seen[-1]) == ("warning", "ConfigError")


def test_the_example_bot(desk, home):
    desk.notifying()
    done = subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "examples" / "bot.py"],
        input=os.linesep.join(["Plan the trip to Lisbon", "/reset", "Book the hotel"]),
        env=home.env,
        cwd=home.path,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "Plan the trip to Lisbon" in done.stdout.partition("was reset")[2]
    assert desk.lines() == ["going", "back"]
    assert len(home.sessions()) == 2
