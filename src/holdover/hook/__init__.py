"""The agents' door: `holdover hook AGENT`. Whatever happens, it exits 0 within a second."""

from __future__ import annotations

import os

from holdover.switch import hooks_are_off


def run_hook(argv: list[str]) -> int:
    if not hooks_are_off(os.environ):
        try:
            from holdover.hook.call import Call

            Call(argv[0] if argv else "").run()
        except BaseException:  # not even Ctrl-C, or a broken installation, may trouble the agent
            pass
    return 0
