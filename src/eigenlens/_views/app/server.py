"""The app's life: a port on the loopback address, a private folder, and an end that leaves nothing behind."""

import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import uvicorn

from eigenlens._text import language, say
from eigenlens._text.errors import InputError
from eigenlens._views.app.gate import Gate
from eigenlens._views.app.routes import application
from eigenlens._views.app.workspace import Workspace

_LOOPBACK = "127.0.0.1"
_ENDING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def serve(path: str | None, port: int | None, open_browser: bool) -> None:
    """Print the app's address, and serve it until a signal ends it."""
    with (
        _until_a_signal() as ended,
        _one_folder_for_temporary_files() as folder,
        running(path, port) as address,
    ):
        print(address, flush=True)
        print(say("app.running"), file=sys.stderr, flush=True)
        if open_browser:
            threading.Thread(
                target=webbrowser.open, args=(_redirecting_page(folder, address),), daemon=True
            ).start()
        while not ended:
            threading.Event().wait(0.1)


@contextmanager
def running(path: str | None = None, port: int | None = None) -> Iterator[str]:
    """The app on a thread of its own. Yields its address, which holds the secret."""
    with _listening(port) as listener, _private_folder() as folder:
        workspace = Workspace(Path(folder), path)
        host, secret = f"{_LOOPBACK}:{listener.getsockname()[1]}", secrets.token_urlsafe(24)
        gate = Gate(application(workspace, language()), host, secret)
        settings = {"lifespan": "off", "ws": "none", "loop": "asyncio", "proxy_headers": False}
        server = uvicorn.Server(uvicorn.Config(gate, log_config=None, access_log=False, **settings))  # type: ignore[arg-type]
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        threading.Thread(target=workspace.warm_up, daemon=True).start()
        try:
            yield f"http://{host}/{secret}/"
        finally:
            workspace.closing.set()
            server.should_exit = True
            thread.join(2)


def _redirecting_page(folder: Path, address: str) -> str:
    """The address of a private file that leads to the app. Every user can see a browser's command line."""
    page = folder / "open.html"
    page.write_text(f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={address}">', "ascii")
    return page.as_uri()


def _listening(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port or 0))
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else str(error)
        raise InputError(say("app.no_port", port=port, reason=reason)) from None
    # Otherwise the second part of each answer waits for the browser to acknowledge the first.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _private_folder() -> "tempfile.TemporaryDirectory[str]":
    """Only its owner can read it."""
    return tempfile.TemporaryDirectory(prefix="eigenlens-", ignore_cleanup_errors=True)


@contextmanager
def _one_folder_for_temporary_files() -> Iterator[Path]:
    """The readers' unpacked copies then go when the app ends, even if a job is still at work on one."""
    with _private_folder() as folder:
        usual, tempfile.tempdir = tempfile.tempdir, folder
        try:
            yield Path(folder)
        finally:
            tempfile.tempdir = usual


@contextmanager
def _until_a_signal() -> Iterator[list[int]]:
    """Yields the signals so far. Each is only recorded, so a second one cannot cut the cleaning short."""
    received: list[int] = []
    with ExitStack() as stack:
        for number in _ENDING:
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                before = signal.signal(number, lambda number, _: received.append(number))
                stack.callback(signal.signal, number, before)
        yield received
