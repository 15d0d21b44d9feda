"""The web page. docs/page.md describes it."""

from holdover.server.page.routes import Page

__all__ = ["Page"]
