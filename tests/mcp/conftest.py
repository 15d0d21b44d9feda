import anyio
import pytest
from mcp import Client

from holdover.mcp import build


class Tools:
    """The server in memory. Every call is a connection of its own to the same server."""

    def __init__(self, home, *, remote=False, agent=None, **env):
        self.server = build(lambda: home.library(**env), remote=remote, agent=agent)

    def run(self, action):
        async def connected():
            with anyio.fail_after(60):
                async with Client(self.server) as client:
                    return await action(client)

        return anyio.run(connected)

    def result(self, tool, /, meta=None, **arguments):
        return self.run(lambda client: client.call_tool(tool, arguments, meta=meta))

    def __call__(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def text(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


@pytest.fixture
def serve(home, project, monkeypatch):
    monkeypatch.chdir(project)
    return lambda **options: Tools(home, **options)


@pytest.fixture
def tools(serve):
    return serve()
