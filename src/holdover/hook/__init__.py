"""`holdover hook AGENT`, which the agents call. Whatever happens, it exits 0 within five seconds.

The imports are late, so that a hook that is switched off loads nothing, and a broken installation is caught.
"""

from __future__ import annotations

import os

from holdover.switch import hooks_are_off


def run_hook(argv: list[str]) -> int:
    agent = argv[0] if argv else ""
    try:
        if not hooks_are_off(os.environ) or _in_daemon(agent):
            _call(agent)
    except BaseException:  # not even Ctrl-C may trouble the agent
        pass
    return 0


def _in_daemon(agent: str) -> bool:
    """There the switch is the window's, which only the payload leads to."""
    from holdover import agents

    return agent in agents.PACKAGES and agents.wire(agent).in_daemon()


def _call(agent: str) -> None:
    from holdover.hook import quiet

    try:
        begun, payload = quiet.peek()
    except OSError:  # the call reads again, and says why it cannot
        begun, payload = b"", None
    if quiet.has_nothing_to_tell(agent, payload):
        return
    from holdover.hook.clock import Clock

    clock = Clock()  # before the other imports, which count towards the five seconds
    from holdover.hook import output

    try:
        from holdover.hook.call import Call
    except Exception:
        output.complain(agent, "its installation is broken")
    else:
        Call(agent, clock).run(begun)
