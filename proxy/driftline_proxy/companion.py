"""Becomes another program while a proxy runs beside it, so that its signals and exit status are its own."""

import os
import signal
import traceback
from collections.abc import Mapping, Sequence
from typing import NoReturn

from driftline_proxy.service import ProxyService


def exec_beside(service: ProxyService, command: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """The proxy stops when the program has ended. Raises OSError when the program cannot be started."""
    program = os.getpid()
    if os.fork() == 0:
        _accompany(service, program)
    service.close()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execvpe(command[0], list(command), environment)


def _accompany(service: ProxyService, program: int) -> NoReturn:
    try:
        os.setsid()  # Ctrl-C is for the program, which may well go on calling after it
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        service.run(wanted=lambda: os.getppid() == program)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
