"""The call itself, under one deadline. An error never quotes the answer or the key."""

from __future__ import annotations

import json
import os
import queue
import re
import shutil
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from typing import Any

from holdover import agents
from holdover.agents import headless
from holdover.agents.hooks import OneShot, Scratch
from holdover.errors import HoldoverError
from holdover.redact import redact
from holdover.system.processes import kill_group
from holdover.system.text import printable
from holdover.version import __version__

MAX_ANSWER = 2**20
LONGEST_REASON = 200
UNDO_SECONDS = 30


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The session and the key go to the configured address alone."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def endpoint(model: dict[str, Any], env: Mapping[str, str], system: str, text: str, seconds: float) -> str:
    """Ask an OpenAI-compatible endpoint."""
    headers = {"Content-Type": "application/json", "User-Agent": f"holdover/{__version__}"}
    if variable := model.get("key_env"):
        if not env.get(variable, "").strip():
            raise HoldoverError("the variable that keep.model.key_env names is not set")
        headers["Authorization"] = f"Bearer {env[variable].strip()}"
    messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    body = json.dumps({"model": model["name"], "messages": messages}).encode()
    url = model["base_url"].rstrip("/") + "/chat/completions"
    outcome: queue.SimpleQueue[bytes | str] = queue.SimpleQueue()
    # A socket's timeout bounds each read, not an answer that trickles in.
    threading.Thread(target=lambda: outcome.put(_post(url, body, headers, seconds + 1)), daemon=True).start()
    try:
        reply = outcome.get(timeout=seconds)
    except queue.Empty:
        raise HoldoverError(f"{url} gave no answer within {seconds:g} s") from None
    if isinstance(reply, str):
        raise HoldoverError(f"{url} {reply}")
    if (content := _content(reply)) is None:
        raise HoldoverError(f"the answer from {url} is not a chat completion of up to {MAX_ANSWER >> 20} MiB")
    return content


def _content(reply: bytes) -> str | None:
    try:
        content = json.loads(reply)["choices"][0]["message"]["content"]
        if isinstance(content, list):  # a reasoning model's thoughts are parts of another type
            content = "".join(part["text"] for part in content if part["type"] == "text")
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return content if isinstance(content, str) else None


def _post(
    url: str, body: bytes, headers: dict[str, str], seconds: float, *, again: bool = True
) -> bytes | str:
    """The answer, or as text what went wrong."""
    try:
        local = urllib.parse.urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if local else None))
        with opener.open(urllib.request.Request(url, body, headers), timeout=seconds) as response:
            return bytes(response.read(MAX_ANSWER))
    except urllib.error.HTTPError as error:
        with error:
            wait = error.headers.get("Retry-After", "") if error.code in (429, 503) else ""
            if not (again and re.fullmatch(r"[0-9]{1,4}", wait) and int(wait) < seconds / 2):
                return f"answered with status {error.code}{_reason(error, headers)}"
        time.sleep(int(wait))
        return _post(url, body, headers, seconds - int(wait), again=False)
    except OSError as error:
        return f"could not be reached: {getattr(error, 'reason', error)}"
    except (HTTPException, ValueError):
        return "could not be asked: the address, the key or the answer is not valid HTTP"


def _reason(error: urllib.error.HTTPError, headers: dict[str, str]) -> str:
    """The endpoint's own words, such as that it has no such model."""
    if error.code in (401, 403):  # these often quote a part of the key
        return ", which refuses the key"
    try:
        told = json.loads(error.read(MAX_ANSWER))
        told = told.get("error", told)
        reason = told if isinstance(told, str) else str(told["message"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""
    if key := headers.get("Authorization", "").removeprefix("Bearer "):
        reason = reason.replace(key, "…")
    return ": " + " ".join(redact(printable(reason)).split())[:LONGEST_REASON]


def agent(model: dict[str, Any], env: Mapping[str, str], system: str, text: str, seconds: float) -> str:
    """Ask the user's own agent program, in a folder of its own."""
    headless.check(model["agent"], "config.toml")
    name = agents.wire(model["agent"]).program
    path = os.pathsep.join(filter(os.path.isabs, env.get("PATH", "").split(os.pathsep)))
    if not (program := shutil.which(name, path=path)):
        raise HoldoverError(f"`{name}` is not on PATH")
    try:
        with tempfile.TemporaryDirectory(prefix="holdover-", ignore_cleanup_errors=True) as folder:
            run = partial(_run, program, folder, env, time.monotonic() + seconds)
            shot = headless.one_shot(model["agent"], system, model.get("name"), Scratch(folder, env, run))
            try:
                status, answer = run(shot, text)
            finally:
                if shot.undo:
                    with suppress(subprocess.TimeoutExpired):
                        _run(program, folder, env, time.monotonic() + UNDO_SECONDS, OneShot(shot.undo))
    except subprocess.TimeoutExpired:
        raise HoldoverError(f"`{name}` gave no answer within {seconds:g} s") from None
    except OSError as error:
        raise HoldoverError(f"`{name}` could not be run: {error.strerror}") from error
    if status:
        wanted = model.get("name") or headless.small_model(model["agent"]) or "its default model"
        raise HoldoverError(
            f"`{name}` exited with status {status}; is it up to date, signed in, and able to use {wanted}?"
        )
    return answer


def _run(
    program: str, folder: str, env: Mapping[str, str], deadline: float, shot: OneShot, text: str = ""
) -> tuple[int, str]:
    callers = [variable for each in agents.every() for variable in each.caller_variables]
    inherited = {key: value for key, value in env.items() if key not in (*callers, *shot.without)}
    with tempfile.TemporaryFile() as asked, tempfile.TemporaryFile() as answer:
        asked.write(text.encode(errors="replace"))
        asked.seek(0)
        process = subprocess.Popen(
            [program, *shot.arguments],
            cwd=folder,
            env={**inherited, **shot.env, "PWD": folder, "HOLDOVER_DISABLE": "1"},
            stdin=asked,
            stdout=answer,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            status = process.wait(deadline - time.monotonic())
        finally:
            if process.poll() is None:
                kill_group(process)
        answer.seek(0)
        return status, answer.read(MAX_ANSWER).decode(errors="replace")
