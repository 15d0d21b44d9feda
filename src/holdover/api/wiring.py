"""Wiring the agents up."""

from __future__ import annotations

from holdover.api.core import Core


class Wiring(Core):
    pass
