"""What the real Apprise does with slow services, several recipients, long messages and missing packages."""

import importlib.util

import pytest

from tests.support.listeners import PASSWORD, Mail, Web

FLAG = """[flags.x]
before = { notify = ["all"], message = "going" }
after = { notify = ["all"], message = "back" }"""


def states(desk):
    return [each.state for each in desk.call("outbox")]


def test_a_slow_service_is_waited_for_as_long_as_the_timeout_says(desk, home, web):
    home.configure(f'contacts.all = "{web.url("slow")}"\nnotify.timeout = "1m"\n{FLAG}')
    web.delay = 4.5  # Apprise's own limit is 4
    desk.call("set_flag", "x")
    assert (states(desk), web.of("slow")) == (["done"], ["going"])


def test_a_service_that_hangs_does_not_cost_the_others_a_copy(desk, home, web):
    with Web() as hung:
        hung.answering.clear()
        settings = f'contacts.all = "{hung.url("a")}?rto=60 {web.url("b")}"\n{FLAG}'
        home.configure(f'notify.timeout = "3s"\n{settings}')
        desk.call("set_flag", "x")
        assert desk.call("outbox")[0].error == "no answer within 3 s; a part was delivered"
        hung.answering.set()
        home.configure(settings)
        desk.call("fire_flags")
    assert (states(desk), web.of("b")) == (["done", "done"], ["going", "back"])


def test_each_url_of_a_contact_gets_each_message_once_and_in_order(desk, home, web):
    home.configure(f'contacts.all = "{web.url("bad")}, {web.url("good")}"\n{FLAG}')
    web.refuses = lambda who, message: (who, message) == ("bad", "going")
    desk.call("set_flag", "x")
    desk.call("fire_flags")
    assert (web.of("good"), web.of("bad")) == (["going", "back"], [])
    web.refuses = lambda who, message: False
    desk.call("fire_flags")
    assert web.of("good") == web.of("bad") == ["going", "back"]
    assert states(desk) == ["done", "done"]
    assert PASSWORD.encode() not in b"".join(path.read_bytes() for path in home.data.glob("holdover.db*"))


def test_so_does_each_recipient_of_one_url(desk, home):
    with Mail() as mail:
        home.configure(f'contacts.all = "{mail.url("ann@example.com,ben@example.com")}"\n{FLAG}')
        mail.full = {"ann@example.com"}
        desk.call("set_flag", "x")
        desk.call("fire_flags")
        assert mail.received == [("ben@example.com", "going"), ("ben@example.com", "back")]
        mail.full = set()
        desk.call("fire_flags")
    assert mail.received[2:] == [("ann@example.com", "going"), ("ann@example.com", "back")]
    assert states(desk) == ["done", "done"]


def test_a_message_that_reached_only_some_counts_for_the_hourly_limit(desk, home, web):
    home.configure(f'contacts.all = "{web.url("bad")} {web.url("good")}"\nnotify.max_per_hour = 1\n{FLAG}')
    web.refuses = lambda who, message: who == "bad"
    desk.call("set_flag", "x")
    desk.call("set_flag", "x")
    assert (web.of("good"), states(desk)) == (["going"], ["dropped", "held"])


def test_a_long_message_goes_in_pieces_that_the_service_takes_each_once(desk, home, web):
    """Rocket.Chat takes 1,000 characters."""
    url = f"rocket://hook/token@127.0.0.1:{web.socket.getsockname()[1]}/#ops?mode=webhook"
    home.configure(f'contacts.all = "{url}"\nflags.x.before = {{ notify = ["all"], message = "{{next}}" }}')
    words = [f"step{number}" for number in range(350)]
    web.refuses = lambda who, message: len(message) > 1000 or words[-1] in message
    desk.call("set_flag", "x", next=" ".join(words))
    assert states(desk) == ["pending"]
    web.refuses = lambda who, message: len(message) > 1000
    desk.call("fire_flags")
    assert " ".join(message for _, message in web.received).split() == words


@pytest.mark.skipif(bool(importlib.util.find_spec("paho")), reason="paho-mqtt is installed")
def test_doctor_names_the_package_that_a_service_lacks(desk, home, web):
    address = f"127.0.0.1:{web.socket.getsockname()[1]}"
    home.configure(
        f'contacts.queue = "mqtt://bot:{PASSWORD}@{address}/a"\ncontacts.typo = "jsno://{address}"'
    )
    queue, typo = (advice.problem for advice in desk.call("doctor").problems)
    assert "paho-mqtt" in queue
    assert PASSWORD not in queue
    assert "does not accept its URL" in typo
