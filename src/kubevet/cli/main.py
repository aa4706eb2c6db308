"""The entry point: picks the command, and turns whatever stops it into a message and a status."""

import gc
import os
import signal
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from kubevet.cli import console
from kubevet.errors import KubevetError

_TIDYING_SECONDS = 2  # a second signal within this time would cut short the tidying after the first


def main(arguments: Sequence[str]) -> int:
    try:
        status = _command(arguments)
        console.flush()
        return status
    except KubevetError as error:
        console.complain("error", str(error))
    except BrokenPipeError:
        return 141  # as a program that SIGPIPE ended
    except OSError as error:
        console.complain(
            "error", ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
        )
    except MemoryError:
        console.complain("error", "out of memory")
    except RuntimeError as error:
        if str(error) != "can't start new thread":  # it has no type of its own
            raise
        console.complain("error", "cannot start a thread: too many processes, or too little memory")
    return 2


def _command(arguments: Sequence[str]) -> int:
    from kubevet.cli.arguments import COMMANDS, command_parser, parser

    try:
        if not arguments or arguments[0] not in COMMANDS:
            parser().parse_args(arguments or ["--help"])
            return 2
        options = command_parser(arguments[0]).parse_intermixed_args(arguments[1:])
    except SystemExit as ending:
        return int(ending.code or 0)
    module, function = COMMANDS[arguments[0]].handler.split(".")
    return int(getattr(import_module(f"kubevet.cli.{module}"), function)(**vars(options)))


class _Interruption:
    """Makes each signal to stop unwind as Ctrl-C does, which ends children and removes temporary folders."""

    def __init__(self) -> None:
        self.number: int = signal.SIGINT
        self._deaf_until = 0.0

    def listen(self) -> None:
        for number in signal.Signals:
            if number.name in ("SIGINT", "SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, _: object) -> None:
        if time.monotonic() >= self._deaf_until:
            self.number, self._deaf_until = number, time.monotonic() + _TIDYING_SECONDS
            raise KeyboardInterrupt


def _let_threads_tidy() -> None:
    """A pool that is interrupted as it starts a thread does not wait for that one."""
    import threading

    for thread in threading.enumerate():
        if thread.is_alive() and not thread.daemon and thread is not threading.current_thread():
            thread.join(_TIDYING_SECONDS)


def run() -> NoReturn:
    gc.disable()  # for good, and `os._exit` spares the freeing too
    console.replace_closed_streams()
    interruption = _Interruption()
    try:
        interruption.listen()
        os._exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        console.complain("error", "interrupted")
        _let_threads_tidy()
        os._exit(128 + interruption.number)
