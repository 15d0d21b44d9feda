"""Where Holdover keeps its files. It stands alone, since the hook needs it at every prompt."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple


class Places(NamedTuple):
    user_home: str
    data: str
    config_file: str

    @property
    def store(self) -> str:
        return os.path.join(self.data, "holdover.db")

    def expand(self, path: str) -> str:
        return expand(path, self.user_home)


def user_home(env: Mapping[str, str]) -> str:
    return env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~")


def expand(path: str, home: str) -> str:
    return home + path[1:] if path == "~" or path.startswith(("~/", "~\\")) else path


def local_app_data(env: Mapping[str, str]) -> str:
    """Where programs keep their files on Windows."""
    return env.get("LOCALAPPDATA") or os.path.join(user_home(env), "AppData", "Local")


def xdg_config_home(env: Mapping[str, str]) -> str:
    return _xdg(env, "XDG_CONFIG_HOME", ".config")


def places(env: Mapping[str, str], home: str | None = None) -> Places:
    """The platform's usual folders, unless `home` or HOLDOVER_HOME names one for everything."""
    user = user_home(env)
    system = sys.platform
    if home := home or env.get("HOLDOVER_HOME"):
        data = settings = os.path.abspath(expand(home, user))
    elif system == "win32":
        data = settings = os.path.join(local_app_data(env), "holdover")
    elif system == "darwin":
        data = settings = os.path.join(user, "Library", "Application Support", "holdover")
    else:
        data = os.path.join(_xdg(env, "XDG_DATA_HOME", ".local", "share"), "holdover")
        settings = os.path.join(xdg_config_home(env), "holdover")
    return Places(user, data, os.path.join(settings, "config.toml"))


def _xdg(env: Mapping[str, str], variable: str, *default: str) -> str:
    value = env.get(variable, "")
    return value if os.path.isabs(value) else os.path.join(user_home(env), *default)
