"""Dates after --since and --before."""

import time
from datetime import datetime

import pytest

from holdover.errors import UsageError
from holdover.find.moments import moment

DAY = 86400
MEANINGS = {
    "2026-03-30": ["Yesterday", "monday", "last Monday", "Mon", "this week", "1d", "a day ago", "30 march"],
    "2026-03-31": ["TODAY", "tuesday", "2026/03/31", "31.03.2026", "3/31/2026", " 2026-03-31\n", "0d"],
    "2026-03-28": ["3 days ago", "three days ago", "the last 3 days"],
    "2026-03-24": ["1w", "last tuesday", "1 week ago"],
    "2026-03-23": ["last week"],
    "2026-03-01": ["this month", "March", "2026-03", "mar 2026"],
    "2026-02-28": ["1 month ago", "1mo"],
    "2026-05-08": ["May 8 2026", "May 8th, 2026", "8 may 2026"],
    "2025-05-08": ["8 May", "the 8th of May"],
    "2024-02-29": ["29 Feb"],
    "2026-03-31T13:30": ["2 hours ago", "2h", "120min", "today at 13:30", "2026/03/31 13:30"],
    "2026-03-31T18:00Z": ["2026-03-31t18:00z"],
}


def test_dates_as_people_type_them(monkeypatch):
    monkeypatch.setattr(time, "time", datetime(2026, 3, 31, 15, 30).timestamp)  # a Tuesday
    for meant, forms in MEANINGS.items():
        expected = datetime.fromisoformat(meant).timestamp()
        assert {form: moment(form) for form in forms} == dict.fromkeys(forms, expected)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2026", "2026-04-03 or 2026-03-04"),
        ("3m", "minutes or months"),
        ("31 February", "February has no day 31"),
        ("2026-02-30", "range"),
        ("999999 days ago", "too far"),
        *(
            (text, "write it as")
            for text in ("", "soon", "a few days ago", "next monday", "8", "today or so")
        ),
    ],
)
def test_a_refusal_names_its_cause(typed, cause):
    with pytest.raises(UsageError, match=cause):
        moment(typed)


def test_sessions_of_a_time_and_forgetting_them(home, project):
    old = home.claude(project, ago=10 * DAY).chat("Round the coupon", "Shall I round up?")
    new = home.claude(project).chat("Translate the footer", "Into which language?")
    assert [each["id"] for each in home.json("sessions", "--all", "--since", "3 days ago")] == [new.id]
    with home.library() as holdover:
        for only_open in (False, True):
            assert [each.id for each in holdover.sessions(before="1w", open=only_open)] == [old.id]
        for unsure in ("8 May", "monday", "last monday", "march"):
            with pytest.raises(UsageError, match="does not say which"):
                holdover.forget(before=unsure)
        assert [each.id for each in holdover.forget(before="5 days ago").sessions] == [old.id]
