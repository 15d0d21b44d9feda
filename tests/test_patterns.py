"""Python before 3.11.5 gets possessive quantifiers and atomic groups wrong, and Debian 12 has 3.11.2."""

import ast
import re
from pathlib import Path

import pytest

import holdover

ATOM = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.S)  # an escape or a class
BROKEN = re.compile(r"(?:[*?]|\{\d*,?\d*\}|(?:^|[\0).])\+)\+|\(\?>")


def is_broken(text):
    return bool(BROKEN.search(ATOM.sub("\0", text)))


@pytest.mark.parametrize("text", ["a*+", r"\w++", "[ab]{1,3}+", "(?:a|b)?+", "(?>a)", "{30,}+", "(a)++"])
def test_the_check_sees(text):
    assert is_broken(text)


@pytest.mark.parametrize("text", ["[-*+]", r"\*+", r"\{\d\}+", "c++", "a+?", "[^]*+]"])
def test_the_check_lets_pass(text):
    assert not is_broken(text)


def test_case_54_no_pattern_has_a_possessive_quantifier_or_an_atomic_group():
    found = [
        f"{path}:{node.lineno}"
        for path in Path(holdover.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and is_broken(node.value)
    ]
    assert found == []
