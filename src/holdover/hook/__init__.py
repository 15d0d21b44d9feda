"""The agents' door: `holdover hook AGENT`. Whatever happens, it exits 0 within a second."""

from __future__ import annotations

import os


def run_hook(argv: list[str]) -> int:
    if os.environ.get("HOLDOVER_DISABLE", "").strip().lower() in ("", "0", "false", "no", "off"):
        try:
            from holdover.hook.call import Call

            Call(argv[0] if argv else "").run()
        except BaseException:  # not even Ctrl-C, or a broken installation, may trouble the agent
            pass
    return 0
