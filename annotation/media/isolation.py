"""Runs FFmpeg's work in a child process, so that a file which crashes or hangs it costs only that file.

The child is a plain subprocess, because Celery's pool workers may not start multiprocessing children.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Self, TypeVar

Result = TypeVar("Result")

BEAT_SECONDS = 2.0
_CLOSED = object()


class DecoderLost(Exception):
    """The child died or ran out of time. The next call starts another."""


class Decoder:
    """`while_waiting` is called every few seconds during a call, and may raise to abandon it."""

    def __init__(self, while_waiting: Callable[[], None] = lambda: None) -> None:
        self.while_waiting = while_waiting
        self.child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, function: Callable[..., Result], *arguments: Any, seconds: float) -> Result:
        if not self.child or self.child.poll() is not None:
            self._start()
        try:
            succeeded, value = self._exchange((function, arguments), seconds)
        except BaseException:
            self.close()
            raise
        if not succeeded:
            raise value
        return value

    def close(self) -> None:
        if self.child:
            self.child.kill()
            self.child.wait()
            with suppress(OSError):
                self.requests.close()
            self.child = None

    def _start(self) -> None:
        self.close()
        self.child = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self.child.stdin and self.child.stdout
        self.requests = self.child.stdin
        self.answers = _listen(self.child.stdout, lambda: None)

    def _exchange(self, request: object, seconds: float) -> tuple[bool, Any]:
        with suppress(BrokenPipeError):
            _send(self.requests, request)
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            try:
                answer = self.answers.get(timeout=min(BEAT_SECONDS, left))
            except queue.Empty:
                self.while_waiting()
                continue
            if answer is _CLOSED:
                raise DecoderLost("The decoder crashed on this file.")
            return answer
        raise DecoderLost(f"The decoder did not finish with this file in {seconds:.0f} s.")


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _listen(pipe: IO[bytes], on_close: Callable[[], object]) -> queue.SimpleQueue[Any]:
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def read() -> None:
        try:
            with pipe, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    messages.put(pickle.load(pipe))
        finally:
            on_close()
            messages.put(_CLOSED)

    threading.Thread(target=read, daemon=True).start()
    return messages


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up among the answers
    # The pipe closes when the parent dies, even by SIGKILL, and then the work stops too.
    requests = _listen(sys.stdin.buffer, lambda: os._exit(0))
    while True:
        function, arguments = requests.get()
        try:
            _send(answers, (True, function(*arguments)))
        except OSError as error:  # FFmpeg's subclasses do not survive pickling
            _send(answers, (False, OSError(error.errno, error.strerror)))
        except Exception as error:
            error.add_note(traceback.format_exc())
            _send(answers, (False, error))


if __name__ == "__main__":
    _serve()
