"""The file that holds the contacts' variables."""

import pytest

from holdover import config
from holdover.handoff.contacts import saved_variable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    "line", ["URL={}", "export URL='{}'", ' URL = "{}" \r', "URL=old\r\n#URL=x\r\nURL={}"]
)
def test_the_variables_file_as_people_write_it(home, line, encoding):
    places = config.places(home.env)
    home.configure("")
    (home.data / "contacts.env").write_text(line.format("a://b?c=d#e") + "\nMY_URL=other", encoding)
    assert saved_variable(places, "URL") == "a://b?c=d#e"
