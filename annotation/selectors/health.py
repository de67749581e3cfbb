from collections import Counter

from annotation.models.jobs import Lane
from annotation.models.operations import Heartbeat

PROCESSES = (*Lane.values, Heartbeat.SWEEPER)


def live_processes(**where: str) -> dict[str, int]:
    counts = Counter(Heartbeat.alive().filter(**where).values_list("process", flat=True))
    return {process: counts[process] for process in PROCESSES}
