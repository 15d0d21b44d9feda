"""Messages on their way: real services, outages, crowds and crashes."""

import json
import os
import subprocess
import time

import pytest

from benchmarks.flags import killed_at_every_step
from holdover.handoff.dispatch import MAX_TRIES
from tests.support.listeners import PASSWORD, Mail

FLAKY = "import sys; open(sys.argv[1] + '.up'); open(sys.argv[1], 'a').write(sys.argv[-1] + '\\n')"


def with_flaky_contact(desk, more=""):
    desk.configure(
        f'[flags.x]\n{more}\nbefore = {{ notify = ["flaky", "oncall"], message = "going" }}\n'
        'after = { notify = ["flaky", "oncall"], message = "back" }\n'
        f"[contacts.flaky]\ncommand = {desk.command('flaky', code=FLAKY)}"
    )
    desk.now = time.time()
    desk.call("set_flag", "x")
    desk.call("fire_flags")
    assert desk.lines() == ["going", "back"]


def test_one_warning_and_one_return_over_http_and_smtp(desk, home, web):
    with Mail() as mail:
        home.env["MAIL_URL"] = mail.url("anita@example.com")
        home.configure(
            f'[contacts]\nweb = "{web.url("web")}"\nmail = {{ env = "MAIL_URL" }}\n[flags.just_reset]\n'
            'before.notify = ["web", "mail"]\nafter.notify = ["mail", "web", "web"]'
        )
        assert home.run("reset", "--in", "2m").returncode == 0
        assert web.of("web") == ["Resetting in 2m"]
        desk.start()
        desk.start()
    assert web.of("web") == ["Resetting in 2m", "Back online"]
    assert mail.received == [("anita@example.com", message) for message in web.of("web")]


def test_fifty_simultaneous_starts_deliver_once(desk, home):
    desk.notifying(more='[inject]\nmode = "off"')
    desk.call("set_flag", "just_reset")
    calls = [
        subprocess.Popen(desk.hook.command("pi"), stdin=subprocess.PIPE, env=home.env) for _ in range(50)
    ]
    for call in calls:  # all are waiting for this
        call.stdin.write(json.dumps({"event": "start"}).encode())
        call.stdin.close()
    assert [call.wait(120) for call in calls] == [0] * 50
    desk.settle()
    assert desk.lines() == ["going", "back"]
    assert desk.log().count("fired") == 1


def test_a_start_does_not_wait_for_a_service_that_hangs(desk, home, web):
    home.configure(
        f'contacts.web = "{web.url("web")}?rto=60"\nnotify.timeout = "1m"\nflags.x.after.notify = ["web"]'
    )
    (home.data / ".x").write_text(str(int(time.time())))
    web.answering.clear()
    assert "Flag x" in desk.hook(home.path)
    assert web.asked.wait(60)
    assert desk.hook(home.path) == ""
    assert web.received == []
    web.answering.set()
    desk.settle()
    assert web.of("web") == ["x has fired"]


def test_a_later_hook_sends_what_a_dead_service_missed(desk, home, web):
    home.configure(f'contacts.web = "{web.url("web")}"\nflags.just_reset.after.notify = ["web"]')
    (home.data / ".just_reset").write_text(str(int(time.time())))
    web.up = False
    desk.call("fire_flags")
    assert [(each.state, each.tries) for each in desk.call("outbox")] == [("pending", 1)]
    web.up = True
    desk.start(home.path, "end")
    assert web.of("web") == ["Back online"]
    assert "try 1 failed" in desk.log()
    assert PASSWORD not in desk.log() + str(desk.call("outbox"))
    assert not (home.data / "outbox.waiting").exists()


def test_each_recipient_is_retried_alone_in_order_and_after_a_pause(desk, home):
    with_flaky_contact(desk)
    (home.path / "flaky.up").touch()
    desk.call("tick")
    assert desk.lines("flaky") == []
    desk.now += 3
    desk.call("tick")
    assert desk.lines("flaky") == desk.lines() == ["going", "back"]


def test_nothing_is_sent_once_the_flag_is_stale(desk, home):
    with_flaky_contact(desk)
    (home.path / "flaky.up").touch()
    desk.now += 605
    desk.call("tick")
    assert desk.lines("flaky") == []
    assert desk.log().count("dropped: the flag is stale") == 2


def test_tries_are_bounded(desk):
    with_flaky_contact(desk, 'max_age = "never"')
    for _ in range(MAX_TRIES):
        desk.now += 1000
        desk.call("tick")
    assert (desk.call("outbox")[0].state, desk.call("outbox")[0].tries) == ("failed", MAX_TRIES)


def test_a_slow_contact_is_given_up_on(desk):
    slow = desk.command("slow", code="import time; time.sleep(600)")
    desk.configure(
        f'[notify]\ntimeout = "0.2s"\n[flags.x]\nbefore.notify = ["slow"]\n[contacts.slow]\ncommand = {slow}'
    )
    desk.call("set_flag", "x")
    assert "did not finish within 0.2 s" in desk.call("outbox")[0].error
    desk.call("clear_flag", "x")
    assert desk.call("outbox")[0].state == "dropped"


def test_a_restart_loop_sends_a_bounded_number(desk):
    desk.notifying()
    desk.now = time.time()
    for _ in range(12):
        desk.call("set_flag", "just_reset")
        desk.call("fire_flags")
    assert desk.lines() == ["going", "back"] * 5
    assert desk.log().count('held back: the limit is 10 messages an hour; it said "back"') == 7
    desk.now += 3601
    desk.call("set_flag", "just_reset")
    assert len(desk.lines()) == 11


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_kill_loses_nothing(tmp_path):
    """A sample of the steps: benchmarks/flags.py tries them all."""
    outcomes = list(killed_at_every_step(tmp_path, stride=23))
    assert len(outcomes) > 8
    assert [outcome for outcome in outcomes if outcome.fault] == []


def test_doctor_checks_the_contacts_and_sends_a_test_only_on_request(desk, home, web):
    home.configure(f'[contacts]\nweb = "{web.url("web")}"\nlost = {{ env = "UNSET" }}')
    diagnosis = desk.call("doctor")
    assert [advice.problem for advice in diagnosis.problems] == [
        "contact lost: the variable UNSET is not set"
    ]
    assert web.received == []
    done = home.run("doctor", "--send-test")
    assert (done.returncode, len(web.of("web"))) == (1, 1)
    assert "web: test sent" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr
