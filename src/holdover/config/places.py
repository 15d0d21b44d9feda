"""Where Holdover keeps its files."""

from __future__ import annotations

import os
import sys

from holdover.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Places(Record):
    user_home: str
    data: str
    config_file: str

    @property
    def store(self) -> str:
        return os.path.join(self.data, "holdover.db")

    def expand(self, path: str) -> str:
        return self.user_home + path[1:] if path == "~" or path.startswith(("~/", "~\\")) else path


def places(env: Mapping[str, str], home: str | None = None) -> Places:
    """The platform's usual folders, unless `home` or HOLDOVER_HOME names one for everything."""
    user = env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~")
    system = sys.platform
    if home := home or env.get("HOLDOVER_HOME"):
        data = settings = os.path.abspath(Places(user, "", "").expand(home))
    elif system == "win32":
        data = settings = os.path.join(
            env.get("LOCALAPPDATA") or os.path.join(user, "AppData", "Local"), "holdover"
        )
    elif system == "darwin":
        data = settings = os.path.join(user, "Library", "Application Support", "holdover")
    else:
        data = os.path.join(_xdg(env, "XDG_DATA_HOME") or os.path.join(user, ".local", "share"), "holdover")
        settings = os.path.join(_xdg(env, "XDG_CONFIG_HOME") or os.path.join(user, ".config"), "holdover")
    return Places(user, data, os.path.join(settings, "config.toml"))


def _xdg(env: Mapping[str, str], variable: str) -> str | None:
    value = env.get(variable, "")
    return value if os.path.isabs(value) else None
