"""One module a subject. Import models from their module; this file only registers them."""

from annotation.models import (  # noqa: F401
    accounts,
    audit,
    budget,
    campaigns,
    catalogue,
    features,
    jobs,
    media,
    queue,
    relevance,
    rounds,
    tags,
    uploads,
)
