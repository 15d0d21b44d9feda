"""One driver for each agent, under the name that Holdover gives it."""

from .claude_code import ClaudeCode
from .codex import Codex
from .gemini_cli import GeminiCli
from .goose import Goose
from .hermes import Hermes
from .kimi_code import KimiCode
from .openclaw import OpenClaw
from .opencode import OpenCode
from .pi import Pi

AGENTS = {
    driver.name: driver
    for driver in (ClaudeCode, Codex, Hermes, GeminiCli, OpenCode, Pi, OpenClaw, KimiCode, Goose)
}
