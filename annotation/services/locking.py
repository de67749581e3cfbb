import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from annotation.errors import Missing
from annotation.models.campaigns import Campaign

# SQLite makes a second writer sleep and try again; threads that queue here go on at once instead.
_sqlite_writer = threading.Lock()


@contextmanager
def locked(campaign_id: int, only: tuple[str, ...] = ()) -> Iterator[Campaign]:
    """A transaction that alone may change the campaign's queue and budget, and the campaign as it is now.

    Take it before changing any other row, and do nothing slow inside. `only` names the fields to read now;
    any other costs a query when it is used.
    """
    campaigns = Campaign.objects.select_for_update(no_key=True)
    if only:
        campaigns = campaigns.only(*only)
    queue_here = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_writer if queue_here else nullcontext(), transaction.atomic():
        try:
            campaign = campaigns.get(pk=campaign_id)
        except Campaign.DoesNotExist:
            raise Missing("This campaign has been deleted.") from None
        yield campaign
