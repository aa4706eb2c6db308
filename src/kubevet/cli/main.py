"""The entry point: picks the command, and turns whatever stops it into a message and a status."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from kubevet.cli import console
from kubevet.cli.arguments import COMMANDS, command_parser, parser
from kubevet.errors import KubevetError


def main(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        parser().parse_args(arguments or ["--help"])
        return 2
    name = arguments[0]
    options = command_parser(name).parse_intermixed_args(arguments[1:])
    module, function = COMMANDS[name].handler.split(".")
    command = getattr(import_module(f"kubevet.cli.{module}"), function)
    try:
        return int(command(**vars(options)))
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
    except KeyboardInterrupt:
        console.complain("error", "interrupted")
        return 130
    return 2


def run() -> NoReturn:
    # A run keeps nearly all that it allocates, so collecting and freeing would only cost time.
    gc.disable()
    status = main(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
