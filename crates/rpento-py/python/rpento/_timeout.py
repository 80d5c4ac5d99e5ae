"""Interrupting a student's function that never ends."""

import ctypes
import threading
from collections.abc import Callable


class TooSlow(BaseException):
    """It is no `Exception`, so that a solution which catches those does not swallow it."""


def call_within(seconds: float, function: Callable[[object], object], argument: object) -> object:
    """Call `function`, and raise `TooSlow` inside it after `seconds`, and again as often if it goes on.

    Python looks for such an exception between two bytecodes, so one long call into C is not cut short.
    """
    caller, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        while not done.wait(min(max(seconds, 0.001), threading.TIMEOUT_MAX)):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(TooSlow))

    watchdog = threading.Thread(target=watch, daemon=True)
    try:
        watchdog.start()
        return function(argument)
    finally:
        done.set()
        watchdog.join()
