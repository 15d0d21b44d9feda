"""One driver for each agent, under the name that Holdover gives it."""

from .claude_code import ClaudeCode
from .codex import Codex
from .gemini_cli import GeminiCli
from .hermes import Hermes
from .openclaw import OpenClaw
from .opencode import OpenCode
from .pi import Pi

AGENTS = {driver.name: driver for driver in (ClaudeCode, Codex, Hermes, GeminiCli, OpenCode, Pi, OpenClaw)}
