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
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, Self, TypeVar

from annotation.addresses import RequestFailed
from annotation.media import UnusableMedia, is_machine_fault

Result = TypeVar("Result")

MAX_DECODERS = 4
_CLOSED = object()


class DecoderLost(Exception):
    """The child died, ran out of time or met an error that nobody foresaw."""


class Decoders:
    """Threads for tasks, each with its own child process. Leaving the block ends the children at once."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.count = min(cores, MAX_DECODERS)
        self.threads = ThreadPoolExecutor(self.count)
        self._children: dict[int, _Child] = {}
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for child in list(self._children.values()):
            child.process.kill()
        self.threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            child.close()

    def call(self, function: Callable[[], Result], seconds: float) -> Result:
        """Run a picklable function in this thread's child, and return or raise what it does."""
        thread = threading.get_ident()
        if thread not in self._children or self._children[thread].process.poll() is not None:
            self._children[thread] = _Child()
        if self._closed:
            raise DecoderLost("The worker is stopping.")
        return self._children[thread].call(function, seconds)


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self.process.stdin and self.process.stdout
        self.requests = self.process.stdin
        self.answers = _listen(self.process.stdout, lambda: None)
        if self.answers.get() is _CLOSED:  # no file is to blame for this
            self.close()
            raise RuntimeError("The decoder process did not start.")

    def call(self, function: Callable[[], Result], seconds: float) -> Result:
        with suppress(BrokenPipeError):
            _send(self.requests, function)
        try:
            answer = self.answers.get(timeout=seconds)
        except queue.Empty:
            self.close()
            raise DecoderLost(f"The decoder did not finish with this file in {seconds:.0f} s.") from None
        if answer is _CLOSED:
            self.close()
            raise DecoderLost("The decoder crashed on this file.")
        succeeded, value = answer
        if not succeeded:
            raise value
        return value

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.requests.close()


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


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(5)  # pages and rounds come first
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up among the answers
    # The pipe closes when the parent dies, even by SIGKILL, and then the work stops too.
    requests = _listen(sys.stdin.buffer, lambda: os._exit(0))
    _send(answers, "started")
    while True:
        function = requests.get()
        try:
            _send(answers, (True, function()))
        except (UnusableMedia, RequestFailed) as refusal:
            _send(answers, (False, refusal))
        except Exception as error:
            traceback.print_exc()
            if isinstance(error, OSError) and is_machine_fault(error):
                # As a plain OSError, since FFmpeg's subclasses do not survive pickling.
                _send(answers, (False, OSError(error.errno, error.strerror)))
            else:
                _send(answers, (False, DecoderLost(f"The decoder failed on this file: {error!r}.")))
