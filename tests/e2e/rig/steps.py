"""What a script is made of. Each step is one reply of the model, the same for every agent."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Say:
    """End the turn with this text. A high `tokens` tells the agent that its context is nearly full."""

    text: str
    tokens: int = 2000


@dataclass
class Run:
    """Run a shell command with the agent's own tool."""

    command: str


@dataclass
class After:
    """Think until `wait` returns, then take this step."""

    wait: Callable[[], object]
    step: object


@dataclass
class Write:
    """Create a file with the agent's own tool. A relative path is in the project."""

    path: str
    content: str


@dataclass
class Call:
    """Call a tool by name: one of the agent's own or, with `server`, one of that MCP server's.

    Arguments given as text go to a free-form tool, which only the responses format has.
    """

    name: str
    arguments: dict | str = field(default_factory=dict)
    server: str | None = None


@dataclass
class UsageLimit:
    """Refuse this request, and every retry of it, with the provider's usage-limit error."""


@dataclass
class Hang:
    """Give no answer until the next script starts or the test ends."""
