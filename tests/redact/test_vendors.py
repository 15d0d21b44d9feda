"""A made-up token for every prefix. They are built here so that scanners do not flag the repository."""

import pytest

from holdover.redact import redact
from holdover.redact.vendors import SHAPES

MIXED = "Zk3Qv9XbT1mWp7LcR5yHn2DsJ8gF4uEa" * 4
HEX = "9f2c41d07be35a68" * 4

# Most shapes take any long run of letters and digits.
BODIES = {
    "AKIA": MIXED[:16].upper(),
    "AGE-SECRET-KEY-1": MIXED[:58].upper(),
    "dop_v1_": HEX,
    "pul-": HEX[:40],
    "dapi": HEX[:32],
    "napi_": HEX,
    "SG.": f"{MIXED[:22]}.{MIXED[:43]}",
    "key-": HEX[:32],
    "re_": f"{MIXED[:8]}_{MIXED[:24]}",
    "shpat_": HEX[:32],
    "rubygems_": HEX[:48],
    "oy2": HEX[:43],
    "pat-na1-": "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
    "eyJ": f"{MIXED[:20]}.{MIXED[:50]}.{MIXED[:20]}-_{MIXED[:21]}",
}
TOKENS = [
    prefix + BODIES.get(prefixes.split()[0], MIXED[:100])
    for prefixes, _ in SHAPES
    for prefix in prefixes.split()
]
SETTINGS = ["{}", "try {}.", "('{}')", "a\\n{}\\n", "q%3D{}&", "\x1b[1;32m{}\x1b[0m", "鍵{}です", "old_{} x"]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:12])
def test_a_token_goes_wherever_it_stands(token):
    for setting in SETTINGS:
        assert redact(setting.format(token)) == setting.format("[redacted]")


def test_a_discord_token_has_no_prefix():
    assert redact(f"try M{MIXED[:23]}.{MIXED[:6]}.{MIXED[:38]} now") == "try [redacted] now"


@pytest.mark.parametrize("text", ["ghp_" + "x" * 36, "task-" + HEX, "npm_config_registry_override_for_tests"])
def test_lookalikes_stay(text):
    assert redact(text) == text
