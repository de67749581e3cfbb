"""Every page's time and number of queries, in the demo and in a large installation.

SMALL and LARGE are TAGWORTH_DATA folders whose largest campaign has finished rounds: the first from `demo`,
the second from `benchmarks.round_speed --keep`. The script makes that campaign's busiest annotator an admin
and signs in as them, so give it copies. Each installation is served by a process of its own, through all
the middleware but with no socket, and the two are asked in turn.
"""

import argparse
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from statistics import median

import django

LIMIT = 3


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


def sign_in():
    """Returns a description of the campaign, and its pages."""
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.db.models import Count

    from annotation.management.base import migrate
    from annotation.models.campaigns import Campaign
    from annotation.services import members
    from tests.support.pages import page_paths, searches

    migrate()
    campaign = Campaign.objects.latest("video_count")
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
    return size, paths | searches(admin, paths)


def visit(path):
    """Milliseconds and queries."""
    from django.db import connection

    queries = []

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(count):
        started = time.perf_counter()
        response = client().get(path)
        elapsed = time.perf_counter() - started
    assert response.status_code in (200, 302), (path, response.status_code)
    return 1000 * elapsed, len(queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--only", default="", help="pages whose name holds this")
    args = parser.parse_args()
    spawn = multiprocessing.get_context("spawn")
    servers = [ProcessPoolExecutor(1, spawn, start, [folder]) for folder in (args.small, args.large)]
    sizes, paths = zip(*(server.submit(sign_in).result() for server in servers), strict=True)
    print(f"Small: {sizes[0]}\nLarge: {sizes[1]}\n")
    print("| page | small, ms | large, ms | ratio | queries, small | queries, large |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = {}
    for name in (name for name in paths[0] if args.only in name):
        # The first visit compiles templates and is left out.
        _, *turns = [
            [server.submit(visit, own[name]).result() for server, own in zip(servers, paths, strict=True)]
            for _ in range(args.repeats + 1)
        ]
        small, large = (median(turn[side][0] for turn in turns) for side in (0, 1))
        ratios[name], ((_, few), (_, many)) = large / small, turns[-1]
        print(f"| {name} | {small:.1f} | {large:.1f} | {ratios[name]:.1f} | {few} | {many} |", flush=True)
    over = [name for name, ratio in ratios.items() if ratio > LIMIT]
    print(f"\nOver {LIMIT}x: {', '.join(over) or 'none'} ({len(ratios)} pages and searches).")


if __name__ == "__main__":
    main()
