"""The agents' door: `holdover hook AGENT`. Whatever happens, it exits 0 within five seconds."""

from __future__ import annotations

import os

from holdover.switch import hooks_are_off


def run_hook(argv: list[str]) -> int:
    if not hooks_are_off(os.environ):
        try:
            _call(argv[0] if argv else "")
        except BaseException:  # not even Ctrl-C may trouble the agent
            pass
    return 0


def _call(agent: str) -> None:
    from holdover.hook import output

    try:
        from holdover.hook.call import Call
    except Exception:
        output.complain(agent, "its installation is broken")
    else:
        Call(agent).run()
