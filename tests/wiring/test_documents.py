"""Editing JSON, JSON5 and YAML in place."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from holdover import HoldoverError
from holdover.agents.setup import Item, Setting
from holdover.agents.setup.document import Document

ITEM = Item("", ("plugins", "enabled"), "holdover")


def made(name, text, change=ITEM):
    document = Document(name, text)
    change.make(document)
    return document.text


def undone(name, text, change=ITEM):
    document = Document(name, text)
    change.undo(document)
    return document.text


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"a":1}', '{"a":1, "plugins": {"enabled": ["holdover"]}}'),
        (
            "a.json",
            '\ufeff{\r\n\t"a": 1.50 // one\r\n}',
            '\ufeff{\r\n\t"a": 1.50, // one\r\n\t"plugins": {\r\n'
            '\t\t"enabled": [\r\n\t\t\t"holdover"\r\n\t\t]\r\n\t}\r\n}',
        ),
        (
            "a.json",
            "// top\n{plugins: {enabled: [\n    'a', /* x */\n  ]}, url: 'http://x', n: 0xF,}\n",
            "// top\n{plugins: {enabled: [\n    'a', /* x */\n    \"holdover\",\n"
            "  ]}, url: 'http://x', n: 0xF,}\n",
        ),
        (
            "a.json",
            '{\n "plugins": {"enabled": [ // none yet\n ]}\n}',
            '{\n "plugins": {"enabled": [ // none yet\n  "holdover"\n ]}\n}',
        ),
        ("a.yaml", "# only this\n", "# only this\nplugins:\n  enabled:\n    - holdover\n"),
        ("a.yaml", "a:\n    b: 1 # c", "a:\n    b: 1 # c\nplugins:\n    enabled:\n        - holdover"),
        (
            "a.yaml",
            "\ufeffplugins:\r\n  enabled:\r\n  - é  # mine\r\n\r\n# next\r\nz: yes\r\n",
            "\ufeffplugins:\r\n  enabled:\r\n  - é  # mine\r\n  - holdover\r\n\r\n# next\r\nz: yes\r\n",
        ),
        ("a.yaml", "plugins: {enabled: [a]} # c\n", 'plugins: {enabled: [a, "holdover"]} # c\n'),
        (
            "a.yaml",
            "---\nsoul: |\n  Be kind.\n\n  # really\n",
            "---\nsoul: |\n  Be kind.\n\n  # really\nplugins:\n  enabled:\n    - holdover\n",
        ),
        (
            "a.yaml",
            "a: &x\n  k: !env KEY\nb: *x\n",
            "a: &x\n  k: !env KEY\nb: *x\nplugins:\n  enabled:\n    - holdover\n",
        ),
        (
            "a.yaml",
            "plugins:\n  disabled: []\n  empty:\n\nz: 1\n",
            "plugins:\n  disabled: []\n  empty:\n  enabled:\n    - holdover\n\nz: 1\n",
        ),
        (
            "a.yaml",
            "plugins:\n  enabled: # none\nz: 1\n",
            "plugins:\n  enabled: # none\n    - holdover\nz: 1\n",
        ),
    ],
)
def test_an_edit_follows_the_files_style_and_is_undone_exactly(name, before, after):
    assert made(name, before) == after
    assert made(name, after) == after
    assert undone(name, after) == before


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{\n"key": "SECRET" "b"}', "line 2, column 17"),
        ("a.json", '{"key": "SECRET"} {}', "the end of the file"),
        ("a.json", "[]", "does not hold a table"),
        ("a.json", "[" * 5000, "nested too deeply"),
        ("a.json", '{"plugins": ["SECRET"]}', "plugins must be a table"),
        ("a.json", '{"plugins": {"enabled": "SECRET"}}', "plugins.enabled must be a list"),
        ("a.yaml", "a: 1\nkey: SECRET: x\n", "line 2"),
        ("a.yaml", "a: 1\n---\nb: SECRET\n", "not valid YAML"),
        ("a.yaml", "plugins:\n  enabled: &all [SECRET]\nother: *all\n", "aliases"),
    ],
)
def test_what_cannot_be_edited_is_refused_without_quoting_it(name, text, cause):
    with pytest.raises(HoldoverError, match=cause) as raised:
        made(name, text)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("a.json", '{"plugins": {"enabled": ["holdover", "b"]}}', '{"plugins": {"enabled": [ "b"]}}'),
        (
            "a.json",
            '{"plugins": {"enabled": ["a", // mine\n"holdover"]}}',
            '{"plugins": {"enabled": ["a" // mine\n]}}',
        ),
        ("a.yaml", "plugins:\n  enabled:\n  - holdover\n  - b\n", "plugins:\n  enabled:\n  - b\n"),
        ("a.yaml", "plugins:\n  enabled:\n  - holdover\nz: 1\n", "z: 1\n"),
    ],
)
def test_ours_is_found_after_the_user_has_moved_it(name, text, left):
    assert undone(name, text) == left


KEYS = st.text("ab é#/:'\"-", max_size=3).map("k{}k".format)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text("ab é😀#/*:,'\"\\{}[]\n-", max_size=8).map("v{}".format),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
TABLES = st.dictionaries(KEYS, VALUES, min_size=1, max_size=3)
SETTING = Setting("", ("servers", "holdover"), {"args": ["a b"], "on": True})
ADDED = {"servers": {"holdover": SETTING.value}}


@given(TABLES, st.sampled_from([None, 0, 2, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_any_json_keeps_its_meaning_and_its_bytes(table, indent, newline):
    text = json.dumps(table, indent=indent, ensure_ascii=False).replace("\n", newline)
    after = made("a.json", text, SETTING)
    assert json.loads(after) == table | ADDED
    assert undone("a.json", after, SETTING) == text


@settings(max_examples=50)
@given(TABLES, st.booleans())
def test_any_yaml_keeps_its_meaning_and_its_bytes(tmp_path_factory, table, flow):
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = flow
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    with path.open("wb") as file:  # given a path, it would write in the locale's encoding
        yaml.dump(table, file)
    text = path.read_text(encoding="utf-8")
    after = made("a.yaml", text, SETTING)
    assert yaml.load(after) == yaml.load(text) | ADDED
    assert undone("a.yaml", after, SETTING) == text
