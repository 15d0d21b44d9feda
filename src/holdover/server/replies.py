"""Answers and refusals as JSON."""

import errno
import json

from starlette.responses import Response

from holdover.errors import ConfigError, HoldoverError, NotFoundError, StoreError, UsageError
from holdover.model import plain

_STATUS = {NotFoundError: 404, UsageError: 400, StoreError: 503, ConfigError: 503}
_BAD_PATH = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP)
_HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


def answer(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    text = json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))
    return Response(text.encode(errors="replace"), status, headers, "application/json")


class Refusal(Exception):
    """`error` names the cause. `more` are further fields of the reply."""

    def __init__(self, status: int, error: str, **more: object) -> None:
        self.status = status
        self.body = {"success": False, "error": error, **more}

    @classmethod
    def of(cls, error: HoldoverError | OSError) -> "Refusal":
        if isinstance(error, OSError):
            return cls(400 if error.errno in _BAD_PATH else 503, str(error)[:500])
        return cls(
            next((s for kind, s in _STATUS.items() if isinstance(error, kind)), 409), str(error)[:2000]
        )

    def response(self) -> Response:
        return answer(self.body, self.status, _HEADERS.get(self.status))
