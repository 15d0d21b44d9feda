import base64
import json
import random
import string
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdover.redact import redact, redact_excerpt, scan

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def make_key(label="RSA PRIVATE" + " KEY", size=1190, fields=""):
    body = textwrap.wrap(base64.b64encode(random.Random(size).randbytes(size)).decode(), 64)
    return f"-----BEGIN {label}-----\n{fields}" + "\n".join(body) + f"\n-----END {label}-----", body


def leaks(result, *secrets):
    return [
        part for secret in secrets for i in range(len(secret) - 7) if (part := secret[i : i + 8]) in result
    ]


FORMS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text)),
    "numbered": lambda text: "\n".join(f"{n:6}→{line}" for n, line in enumerate(text.split("\n"), 1)),
    "diff": lambda text: textwrap.indent(text, "+"),
    "grep": lambda text: textwrap.indent(text, "keys/id.pem:"),
    "literals": lambda text: "\n".join(f'  "{line}\\n" +' for line in text.split("\n")),
    "one line": lambda text: text.replace("\n", " "),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "lines", [slice(None), slice(None, -3), slice(4, None)], ids=["whole", "start", "end"]
)
@pytest.mark.parametrize(
    ("label", "fields"),
    [
        ("OPENSSH PRIVATE" + " KEY", ""),
        ("RSA PRIVATE" + " KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n"),
        ("PGP PRIVATE" + " KEY BLOCK", "\n"),
    ],
)
def test_a_key_body_goes(form, lines, label, fields):
    key, body = make_key(label, fields=fields)
    part = "\n".join(key.split("\n")[lines])
    result = redact(FORMS[form](f"look at this\n{part}\nthat was all"))
    assert not leaks(result, *body)
    assert "look at this" in result
    assert "that was all" in result
    assert redact(result) == result


def test_the_armour_stays_and_so_does_a_certificate():
    label = "EC PRIVATE" + " KEY"
    assert redact(make_key(label)[0]) == f"-----BEGIN {label}-----\n[redacted]\n-----END {label}-----"
    certificate, _ = make_key("CERTIFICATE")
    assert redact(certificate) == certificate


def test_a_short_output_is_whole():
    assert redact_excerpt("a\nDB_PASS=hunter2\nb", 50, 50) == "a\nDB_PASS=[redacted]\nb"


def test_cuts_prefer_line_ends():
    text = "\n".join(f"line {n}" for n in range(1000))
    assert redact_excerpt(text, 17, 22) == "line 0\nline 1\n…\nline 998\nline 999"
    assert redact_excerpt("a b " * 1000, 3, 4) == "a b\n…\na b "
    assert redact_excerpt(text, 0, 0) == "\n…\n"


def test_negative_sizes_are_refused():
    with pytest.raises(ValueError, match="negative"):
        redact_excerpt("text", -1, 5)


def test_the_middle_is_not_scanned(monkeypatch):
    scanned = []
    monkeypatch.setattr("holdover.redact.excerpt.find", lambda text: scanned.append(text) or scan.find(text))
    redact_excerpt("word " * 1_000_000, 500, 500)
    assert 1000 < sum(map(len, scanned)) < 10_000


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("ended", [True, False])
def test_no_cut_through_a_key_leaks_it(form, ended):
    key, body = make_key(size=6000)
    text = FORMS[form]("x y\n" * 50 + (key if ended else key.rpartition("\n")[0]) + "\nx y" * 50)
    for size in range(100, len(text), 997):
        assert not leaks(redact_excerpt(text, size, 10) + redact_excerpt(text, 10, size), *body)


def test_a_value_whose_name_is_far_behind_the_cut_goes():
    value = "".join(make_key(size=30_000)[1])
    assert redact_excerpt(f"API_KEY={value} done", 20, 50) == "API_KEY=[redacted]\n…\n[redacted] done"


FRAGMENTS = [
    *("password", "PASSWORD", "API_KEY", "token", "Authorization", "Cookie", "Bearer ", "the password is "),
    *(
        "=",
        ": ",
        " ",
        "\n",
        "\\n",
        "\\",
        '"',
        "'",
        "`",
        "@",
        "/",
        ",",
        ";",
        "(",
        ")",
        "[",
        "]",
        "$",
        "|",
        ">",
        "--",
    ),
    *(
        "hunter2",
        "sunshine",
        "[redacted]",
        "Zk3Qv9XbT1mWp7LcR5yHn2Ds",
        "ghp_",
        "x://",
        "a:",
        "mysql -p",
        "curl -u ",
    ),
    *(
        "-----BEGIN PRIVATE" + " KEY-----",
        "-----END PRIVATE" + " KEY-----",
        "log in with ",
        "\n| ",
        "```",
        " to ",
        " || ",
        "config set ",
        "密码",
        "İ",
        "_",
        ".",
    ),
]
soup = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=25).map("".join)


@settings(seeded, max_examples=1000)
@given(soup)
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@seeded
@given(
    before=soup,
    after=soup,
    form=st.sampled_from(
        [
            "DB_PASS={}",
            '"secret": "{}"',
            "ghp_{}",
            "postgres://app:{}@db/x",
            "Authorization: Bearer {}",
            "the password is {}",
            "mysql -p{}",
        ]
    ),
    seed=st.integers(0, 10_000),
    head=st.integers(0, 300),
    tail=st.integers(0, 300),
)
def test_a_planted_secret_never_survives(before, after, form, seed, head, tail):
    secret = "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=36))
    text = f"{before}\n{form.format(secret)}\n{after}"
    assert not leaks(redact(text), secret)
    assert not leaks(redact_excerpt(text, head, tail), secret)
