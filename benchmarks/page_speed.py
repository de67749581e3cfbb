"""The time and number of queries of every page and API request, in campaigns of several sizes.

Each is given as TAGWORTH_DATA:CAMPAIGN and has finished rounds: the first from `demo`, the others from
`benchmarks.round_speed --keep`. The script makes the campaign's busiest annotator an admin and signs in as
them, so give it copies. Each is served by a process of its own, through all the middleware but with no
socket, and they are asked in turn. Writes are rolled back. Ratios are of the last to the first.
"""

import argparse
import json
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from statistics import median

import django

from benchmarks.changes import REFUSED, changes
from benchmarks.other_requests import other_requests

LIMIT = 3
REQUESTS = {}


def start(folder):
    os.environ.update(
        TAGWORTH_DATA=str(folder),
        DJANGO_SETTINGS_MODULE="annotation.config.settings",
        DATABASE_URL="",
        REDIS_URL="",
    )
    django.setup()


@cache
def client():
    from django.test import Client

    return Client(headers={"host": "localhost"})


def sign_in(slug):
    """Returns a description of the campaign, and the names of its requests."""
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.db.models import Count

    from annotation.management.base import migrate
    from annotation.models.campaigns import Campaign
    from annotation.services import members
    from tests.support.pages import page_paths, searches

    migrate()
    campaign = Campaign.objects.get(slug=slug)
    busiest = (
        User.objects.filter(annotations__campaign=campaign).alias(done=Count("annotations")).latest("done")
    )
    admin = members.add_roles(campaign, busiest, ["admin"])
    client().force_login(busiest, settings.PASSWORD_BACKEND)
    paths = page_paths(admin)
    size = (
        f"{campaign.video_count:,} videos, {campaign.viewer_count:,} viewers, "
        f"{campaign.record_count:,} records, {campaign.queries:,} queries, {campaign.rounds.count()} rounds"
    )
    reads = paths | searches(admin, paths) | api_paths(campaign)
    REQUESTS.update({name: lambda path=path: ("GET", path, None) for name, path in reads.items()})
    REQUESTS.update(changes(admin) | other_requests(admin))
    return size, list(REQUESTS)


def api_paths(campaign):
    """Every read that names only the campaign, and the rankings of its busiest viewer and video."""
    from django.db.models import Count
    from django.urls import get_resolver, reverse

    known = {
        "slug": campaign.slug,
        "user_id": campaign.viewers.alias(count=Count("records")).latest("count").external_id,
        "video_id": campaign.videos.latest("frequency").external_id,
        "number": campaign.active_round.number,
    }
    routes, paths = get_resolver("annotation.api.urls").reverse_dict, {}
    for name in sorted(key for key in routes if isinstance(key, str)):
        ((_, arguments),) = routes[name][0]
        if set(arguments) <= known.keys():
            paths[f"api: {name}"] = reverse(f"api:{name}", kwargs={key: known[key] for key in arguments})
    return {name: path for name, path in paths.items() if client().get(path).status_code == 200}


def visit(name):
    """Milliseconds and queries."""
    from django.db import connection, transaction

    queries = []

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with transaction.atomic():
        method, path, body = REQUESTS[name]()
        with connection.execute_wrapper(count):
            started = time.perf_counter()
            if body and "file" in body:
                response = client().post(path, body)
            else:
                sent = "" if body is None else json.dumps(body)
                response = client().generic(method, path, sent, "application/json")
            # A download is made as it is read.
            sum(map(len, response))
            elapsed = time.perf_counter() - started
        transaction.set_rollback(True)
    assert response.status_code == 409 if name == REFUSED else response.status_code < 400, name
    return 1000 * elapsed, len(queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaigns", nargs="+", type=lambda text: text.rsplit(":", 1))
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--only", default="", help="pages whose name holds this")
    args = parser.parse_args()
    spawn, servers = multiprocessing.get_context("spawn"), []
    for folder, slug in args.campaigns:
        server = ProcessPoolExecutor(1, spawn, start, [folder])
        size, names = server.submit(sign_in, slug).result()
        servers.append((server, names))
        print(f"{slug}: {size}")
    ratios = {}
    for name in (name for name in servers[0][1] if args.only in name):
        if not all(name in names for _, names in servers):
            continue
        # The first visit compiles templates and is left out.
        _, *turns = [
            [server.submit(visit, name).result() for server, _ in servers] for _ in range(args.repeats + 1)
        ]
        times = [median(milliseconds for milliseconds, _ in own) for own in zip(*turns, strict=True)]
        ratios[name] = times[-1] / times[0]
        queries = [count for _, count in turns[-1]]
        print(f"{name:40}", *(f"{ms:7.1f}" for ms in times), f"ms {ratios[name]:5.1f}x, queries {queries}")
    over = [name for name, ratio in ratios.items() if ratio > LIMIT]
    print(f"\nOver {LIMIT}x: {', '.join(over) or 'none'} ({len(ratios)} in all).")


if __name__ == "__main__":
    main()
