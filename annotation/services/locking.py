import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction
from django.db.models import QuerySet

from annotation.errors import Missing
from annotation.models.campaigns import Campaign
from annotation.prepared import prepared

# SQLite makes a second writer sleep and try again; threads that queue here go on at once instead.
_sqlite_writer = threading.Lock()


@prepared
def _lock(campaign_id: int) -> QuerySet[Campaign]:
    return Campaign.objects.select_for_update(no_key=True).filter(pk=campaign_id)


@contextmanager
def locked(campaign_id: int) -> Iterator[Campaign]:
    """A transaction that alone may change the campaign's queue and budget, and the campaign as it is now.

    Take it before changing any other row, and do nothing slow inside.
    """
    queue_here = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_writer if queue_here else nullcontext(), transaction.atomic():
        if not (found := _lock(campaign_id)):
            raise Missing("This campaign has been deleted.")
        yield found[0]
