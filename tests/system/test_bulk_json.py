"""A record means the same whichever parser reads it."""

import json
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.agents import jsonl
from holdover.system.bulk_json import Codec

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
)


def parsed(line, after):
    with mock.patch.object(jsonl, "CODEC", Codec(after)):
        try:
            return repr(jsonl.parse(line))
        except jsonl.Unreadable as error:
            return str(error)


@given(VALUES, st.booleans(), st.integers(0, 40), st.binary(max_size=2))
def test_any_line_with_any_damage(value, escaped, place, damage):
    line = json.dumps({"value": value}, ensure_ascii=escaped).encode(errors="surrogatepass")
    line = line[:place] + damage + line[place:] + b"\n"
    assert parsed(line, after=0) == parsed(line, after=2**30)


@pytest.mark.parametrize(
    "line",
    [
        *(b'{"a":' + b"[" * depth + b"]" * depth + b"}" for depth in (199, 200, 100_000)),
        b'{"a":1,"a":2}',
        b'{"a":1e999,"b":-0,"c":-0.0,"d":%d}' % 2**80,
        b'{"a":"\\ud83d"}',
        b'\xef\xbb\xbf{"a":"\t"}\0\r\n',
        *(b"{}", b"[]", b"null", b" "),
    ],
    ids=lambda line: repr(line[:20] + b" %d" % len(line)),
)
def test_the_corners(line):
    assert parsed(line, after=0) == parsed(line, after=2**30)


def test_msgspec_is_taken_up_once_enough_has_been_read():
    codec, value = Codec(after=10), {"output": 'é "\\\n\t\x7f 😀', "exit": -1, "ok": True, "sums": [2**32, 0]}
    plainly = codec.text(value)
    assert [codec.attempt(b"[1, 2]") for _ in range(2)] == [None, [1, 2]]
    assert codec.text(value) == plainly
