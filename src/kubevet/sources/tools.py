"""The one place that runs other programs."""

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kubevet import limits

_running: set[subprocess.Popen[bytes]] = set()
_lock = threading.Lock()


class ToolError(Exception):
    """A program is missing, failed or took too long. The message may quote the user's values."""


def is_installed(program: str) -> bool:
    return shutil.which(program) is not None


def run(
    command: Sequence[str],
    *,
    folder: str | None = None,
    environment: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> bytes:
    """The standard output of a command."""
    seconds = seconds or limits.RENDER_SECONDS
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # so that its own children can be ended with it
        )
    except FileNotFoundError:
        raise ToolError(f"{command[0]} is not installed, or not on PATH") from None
    except (OSError, ValueError) as error:
        raise ToolError(f"cannot start {command[0]}: {error}") from None
    with _lock:
        _running.add(process)
    try:
        output, errors = process.communicate(timeout=seconds)
    except BaseException as error:
        _kill(process)
        process.communicate()
        if isinstance(error, subprocess.TimeoutExpired):
            raise ToolError(f"{command[0]} took longer than the limit of {seconds:g} seconds") from None
        raise
    finally:
        with _lock:
            _running.discard(process)
    if process.returncode:
        message = errors.decode(errors="replace").strip()
        raise ToolError(message or f"{command[0]} ended with status {process.returncode}")
    return output


def stop_all() -> None:
    with _lock:
        for process in _running:
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
