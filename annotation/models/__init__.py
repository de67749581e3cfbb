"""One module a subject. Import models from their module; this file only registers them."""

from annotation.models import (  # noqa: F401
    accounts,
    analysis,
    audit,
    budget,
    campaigns,
    catalogue,
    features,
    invitations,
    jobs,
    media,
    operations,
    queue,
    relevance,
    rounds,
    tags,
    uploads,
    webhooks,
)
