"""Calling a student's function, which may never end."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future


class TooSlow(BaseException):
    """It is no `Exception`, so that a solution which catches those does not swallow it."""


def call_within(seconds: float, function: Callable[[object], object], argument: object) -> object:
    """Call `function`, and raise `TooSlow` if it takes over `seconds`.

    It runs on a thread of its own, so that the verdict comes even if nothing can stop it.
    """
    outcome: Future[object] = Future()

    def work() -> None:
        try:
            outcome.set_result(function(argument))
        except BaseException as error:  # noqa: BLE001 - the caller gets it.
            outcome.set_exception(error)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    try:
        worker.join(min(seconds, threading.TIMEOUT_MAX))
        if worker.is_alive():
            raise TooSlow
    finally:
        _interrupt(worker)
    return outcome.result()


def _interrupt(worker: threading.Thread) -> None:
    """Raise `TooSlow` inside a thread until it ends. A bare `except:` may swallow that, so there are several tries."""
    for _ in range(20):
        if worker.is_alive() and worker.ident:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident), ctypes.py_object(TooSlow))
            worker.join(0.01)
