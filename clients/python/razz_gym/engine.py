"""Finds, starts and ends the engine, which is a process of `razz gym`."""

from __future__ import annotations

import io
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

_PROTOCOL = "razz-gym/1"
_Self = TypeVar("_Self")


class EngineError(RuntimeError):
    """The engine could not be started, or has ended."""


class OpponentFault(EngineError):
    """An opponent threw, gave no valid answer, hung or died. The environment is closed."""


class EngineOwner:
    """It can be used in a `with`, and says why it cannot be copied."""

    def __reduce__(self) -> str | tuple[Any, ...]:
        raise TypeError(
            f"a {type(self).__name__} cannot be copied or pickled, since its engine is another process. "
            "To branch from a hand, use RazzGame, whose states are values"
        )

    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self: _Self) -> _Self:  # noqa: PYI019
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Engine:
    """It is sent lines of JSON, and answers with those. `place` is the class that owns it, for messages."""

    def __init__(self, place: str, request: Mapping[str, object]) -> None:
        line = as_line({"protocol": _PROTOCOL, "place": place, **request})
        env = dict(os.environ)
        if "game" in request and "RAZZ_WATCH" in env:
            # In a bot, this has the arena note each file that Node opens as the bot's. A game opens only the arena's.
            env.pop("NODE_OPTIONS", None)
        # In a session of its own it is spared Ctrl-C, which a script may catch. It ends when its input does.
        command, pipe = [*_find_razz(), "gym"], subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        _widen(self._process.stdout)
        self._owner = os.getpid()
        self._lock = threading.RLock()
        self._streams: list[io.RawIOBase] = []
        self._stop = weakref.finalize(self, _stop, self._process, self._streams, self._owner)
        with self.exchange():
            self.send(line)
            #: Its first answer.
            self.ready = self.receive()

    @property
    def is_closed(self) -> bool:
        return not self._stop.alive

    def close(self) -> None:
        self._stop()

    @contextmanager
    def exchange(self) -> Iterator[None]:
        """Around a request and its answer. Any error closes the engine, Ctrl-C too: half an answer may be on its way."""
        if self.is_closed:
            raise EngineError("this environment is closed. Make a new one")
        if os.getpid() != self._owner:
            raise EngineError("this environment belongs to the process that made it. Make one in each process")
        with self._lock:
            try:
                yield
            except BaseException:
                self.close()
                raise

    def send(self, line: bytes) -> None:
        _send(self._process, line)

    def receive(self) -> dict[str, Any]:
        """Its next line. The bytes that follow that line, if any, are in `data`."""
        assert self._process.stdout
        line = self._process.stdout.readline()
        if line.endswith(b"\n"):
            message: dict[str, Any] = json.loads(line)
            if "error" in message:
                kinds = {"input": ValueError, "fault": OpponentFault}
                raise kinds.get(message["error"], EngineError)(message["message"])
            message["data"] = self._process.stdout.read(message.get("bytes", 0))
            if len(message["data"]) == message.get("bytes", 0):
                return message
        code = self._process.wait()
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}. See its standard error"
        raise EngineError(f"the engine, {self._process.args!r}, {how}")

    def connect(self, address: str) -> io.RawIOBase:
        """Opens a stream to one of its threads, which is closed with it."""
        if sys.platform == "win32":
            self._streams.append(io.FileIO(address, "r+"))
        else:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(None)  # Whatever default another library has set.
                connection.connect(address)
                self._streams.append(io.FileIO(connection.detach(), "r+"))
        return self._streams[-1]


def as_line(message: Mapping[str, object]) -> bytes:
    return json.dumps(message, separators=(",", ":"), default=_as_json, allow_nan=False).encode() + b"\n"


def _as_json(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"opponents and rules are plain data, as in a config, and cannot hold a {type(value).__name__}")


def _find_razz() -> list[str]:
    """The project's own copy, or else the one that this package is part of, or else the one on the PATH."""
    projects = [home for start in (Path.cwd(), Path(sys.path[0]).resolve()) for home in (start, *start.parents)]
    packages = [*(home / "node_modules/razz-arena" for home in projects), Path(__file__, "../../../..").resolve()]
    script = next((path for package in packages if (path := package / "dist/cli/razz.js").is_file()), None)
    program = shutil.which("node" if script else "razz")
    if program:
        return [program, str(script)] if script else [program]
    if script:
        raise EngineError("the engine needs Node, which is not on the PATH. Install Node 20.19 or later")
    raise EngineError(
        "the engine, razz, is neither on the PATH nor in this project's node_modules. In a project that `razz init` "
        "wrote, run `npm install`. Otherwise install Node, and run `npm install` and `npm link` in a clone of Razz Arena"
    )


def _widen(pipe: Any) -> None:
    """A batch that does not fit in its pipe wakes both processes again for each piece."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # The user's pipes may have all the memory that they are allowed.
            fcntl.fcntl(pipe, getattr(fcntl, "F_SETPIPE_SZ", 1031), 2**20)  # Python 3.9 has no name for it.


def _send(process: subprocess.Popen[bytes], line: bytes) -> None:
    assert process.stdin
    with suppress(OSError):  # It has ended, which its output shows.
        process.stdin.write(line)
        process.stdin.flush()


def _stop(process: subprocess.Popen[bytes], streams: list[io.RawIOBase], owner: int) -> None:
    if os.getpid() != owner:
        return
    # Closing its input would not do, since a forked process may hold that open too.
    _send(process, b"stop\n")
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for stream in (*streams, process.stdin, process.stdout):
        with suppress(OSError):
            assert stream
            stream.close()
