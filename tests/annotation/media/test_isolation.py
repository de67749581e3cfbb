import os
import signal
import time
from functools import partial

import pytest

from annotation.media import UnusableMedia
from annotation.media.isolation import DecoderLost, Decoders
from annotation.media.probe import probe


def test_a_crash_or_a_hang_costs_only_that_call(tmp_path):
    with Decoders() as decoders:
        with pytest.raises(DecoderLost, match="crashed"):
            decoders.call(partial(signal.raise_signal, signal.SIGKILL), 120)
        with pytest.raises(DecoderLost, match="did not finish"):
            decoders.call(partial(time.sleep, 600), 0.2)
        with pytest.raises(UnusableMedia, match="No such file"):
            decoders.call(partial(probe, tmp_path / "absent.mp4"), 120)
        with pytest.raises(DecoderLost, match="ValueError"):
            decoders.call(partial(int, "x"), 120)
        child = decoders.call(os.getpid, 120)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
