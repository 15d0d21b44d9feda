"""Drives real agent programs against a scripted model. See ../README.md."""

from .agents import AGENTS
from .sandbox import Sandbox
from .steps import After, Call, Hang, Run, Say, UsageLimit, Write
from .waiting import wait_for

__all__ = ["AGENTS", "After", "Call", "Hang", "Run", "Sandbox", "Say", "UsageLimit", "Write", "wait_for"]
