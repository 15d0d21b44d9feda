"""Secrets by the setting that they stand in, and what only looks like them. The samples are model-written."""

import json
import random
import re
from pathlib import Path

import pytest

from benchmarks import public, redaction_sets
from holdover.redact import redact

HERE = Path(__file__).parent
SECRETS = (HERE / "secrets.txt").read_text(encoding="utf-8").splitlines()
READABLE = (HERE / "readable.txt").read_text(encoding="utf-8").splitlines()


def expand(line):
    return redaction_sets.expand(line, random.Random(line))


@pytest.mark.parametrize(
    "line",
    [
        'curl -H "Authorization: Basic ⟦YWRtaW46cGFzc3dvcmQ=⟧" https://x.example',
        "define( 'DB_PASSWORD', '⟦marmalade⟧' );",
        'variable "db_password" {¶  type = string¶  sensitive = true¶  default = "⟦marmalade⟧"¶}',
        "<key>Password</key>¶<string>⟦marmalade⟧</string>",
        "user.set_password('⟦marmalade⟧')",
        "await page.getByLabel('Password').fill('⟦marmalade⟧');",
        "I rotated the token; the new one is ⟦§H⟧",
        "secrets/api_token.txt:1:⟦§M⟧",
        "Error: invalid API key '⟦§B⟧' for this workspace",
        "existingSecret: pg-creds-2",
    ],
)
def test_case_47_a_secret_is_known_by_its_setting(line):
    text, expected = expand(line)
    assert redact(text) == expected


def test_each_secret_goes_and_the_rest_stays():
    samples = list(map(expand, SECRETS))
    assert [redact(text) for text, _ in samples] == [expected for _, expected in samples]
    assert [expected for _, expected in samples if redact(expected) != expected] == []


def test_each_secret_goes_from_inside_a_json_string():
    kept = []
    for line in SECRETS:
        text, expected = expand(line)
        around = re.escape(expected).replace(re.escape("[redacted]"), "(.+?)")
        result = redact(json.dumps({"output": f"before\n{text}\nafter"}, ensure_ascii=False))
        secrets = re.fullmatch(around, text).groups()
        kept += [result for secret in secrets if secret in result and secret not in expected]
    assert kept == []


def test_look_alikes_stay():
    texts = [expand(line)[0] for line in READABLE]
    assert list(map(redact, texts)) == texts


@pytest.mark.parametrize("name", ["open", "held_out"])
def test_case_47_the_fitted_sets_are_stored_without_a_leak_or_a_loss(name):
    assert list(filter(redaction_sets.is_wrong, redaction_sets.load(name))) == []


@pytest.mark.parametrize("form", ["the new token is {}", 'Fernet(b"{}")', "API key\n{}"])
@pytest.mark.parametrize("kind", "MSB")
def test_hardly_a_generated_value_passes_for_a_name(form, kind):
    chance = random.Random(1)
    samples = [redaction_sets.expand(form.format(f"⟦§{kind}⟧"), chance) for _ in range(500)]
    assert sum(redact(text) != expected for text, expected in samples) <= 5


def test_what_was_said_in_the_public_sessions_stays(shared):
    said = redaction_sets.said_in(public.HOME)
    assert len(said) > 1000
    assert [text for text in said if redact(text) != text] == []
