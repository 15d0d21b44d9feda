"""`HOLDOVER_DISABLE`. It stands alone so that a disabled hook loads little."""

from __future__ import annotations

from collections.abc import Mapping


def hooks_are_off(env: Mapping[str, str]) -> bool:
    return env.get("HOLDOVER_DISABLE", "").strip().lower() not in ("", "0", "false", "no", "off")
