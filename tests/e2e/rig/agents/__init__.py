"""One driver for each agent, under the name that Holdover gives it."""

from .claude_code import ClaudeCode
from .cline import Cline
from .codex import Codex
from .copilot_cli import CopilotCli
from .droid import Droid
from .gemini_cli import GeminiCli
from .goose import Goose
from .hermes import Hermes
from .kimi_code import KimiCode
from .openclaw import OpenClaw
from .opencode import Kilo, OpenCode, OpenCode2
from .pi import Pi
from .qwen_code import QwenCode

AGENTS = {
    driver.name: driver
    for driver in (
        ClaudeCode,
        Codex,
        Hermes,
        GeminiCli,
        OpenCode,
        Pi,
        OpenClaw,
        CopilotCli,
        QwenCode,
        Kilo,
        Cline,
        Droid,
        KimiCode,
        Goose,
    )
}
AGENTS[OpenCode2.release] = OpenCode2
