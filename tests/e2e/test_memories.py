"""A preference stated in one real agent reaches another's model."""

from tests.e2e.rig import Say
from tests.e2e.rig.waiting import wait_for
from tests.e2e.test_hooks import each_way, injected, install

RULE = "Always sign commits with the walrus key."


@each_way
def test_a_preference_outlives_its_session(agents, sandbox, one, other):
    one, other = agents(one), agents(other)
    install(one, other)
    with one.interactive() as ui:  # a script's words are only proposed
        ui.turn("Tidy the README", Say("Tidied."))
        ui.turn(RULE, Say("Noted."))
    one.turn("Rename the cart", Say("Renamed."))  # its start keeps a session whose end Codex reports late
    wait_for(lambda: RULE in sandbox.holdover("memory", "list").stdout, "the detached keeping")
    (told,) = injected(other.turn("Add a changelog").sent)
    assert RULE in told
    assert "Tidy the README" not in told
