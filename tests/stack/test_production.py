"""The commands and environment of docker-compose.yml, as processes that share no disk."""

import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import requests

from annotation.demo import catalogue
from tests.support.installation import Client, Installation
from tests.support.servers import S3, Redis, find_program, wait_for

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
REQUIRED = {
    "TAGWORTH_URL": "https://tagworth.example.com",
    "TAGWORTH_SECRET_KEY": "0123456789abcdef" * 4,
    "POSTGRES_PASSWORD": "password",
}
FROM_PROXY = {"Host": "tagworth.example.com", "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.2"}


def compose_config(env):
    command = [find_program("docker-compose"), "--file", COMPOSE_FILE, "--env-file", "/dev/null", "config"]
    return subprocess.run([*command, "--format", "json"], env=env, capture_output=True, text=True)


def app_services():
    services = json.loads(compose_config(REQUIRED).stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    return {name: service for name, service in services.items() if "build" in service}


def test_compose_has_no_default_secret():
    for name in REQUIRED:
        refused = compose_config({other: value for other, value in REQUIRED.items() if other != name})
        assert refused.returncode and name in refused.stderr


def test_deployment_checks_are_clean_behind_tls(installation):
    installation.env |= REQUIRED
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING")


def test_the_loop_runs_on_postgres_redis_and_s3(postgres, tmp_path):
    services = app_services()
    services["second-web"] = services["web"]
    with ExitStack() as stack:
        redis, s3 = stack.enter_context(Redis()), stack.enter_context(S3())
        here = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url} | s3.env
        hosts = {}
        for name, service in services.items():
            host = hosts[name] = Installation(tmp_path / name, **service["environment"] | here)
            stack.enter_context(
                host.running(*(part.replace("8000", str(host.port)) for part in service["command"]))
            )
        operator = Installation(tmp_path / "operator", **services["web"]["environment"] | here)

        tags = catalogue.generate(folder := tmp_path / "clips", videos=12)
        for clip in (folder / "clips").iterdir():
            s3.client.upload_file(clip, s3.BUCKET, f"incoming/{clip.name}")
        sources = [f"s3://{s3.BUCKET}/incoming", folder / "records.csv"]
        operator.run(
            "import_data",
            "films",
            *sources,
            "--background",
            "--visual-encoder",
            "stylistic",
            "--text-encoder",
            "hashed",
        )
        operator.run("configure", "films", "--batch-size", "4")
        token = operator.run(
            "add_user", "first", "--campaign", "films", "--role", "admin", "--token"
        ).split()[-1]
        webs = [Client(hosts[name].url, token) for name in ("web", "second-web")]
        for name, web in zip(("web", "second-web"), webs, strict=True):
            web.headers.update(FROM_PROXY)
            wait_for(hosts[name].is_ready, "every process")
        for name, service in services.items():
            program, *arguments = (
                part.replace("8000", str(hosts[name].port)) for part in service["healthcheck"]["test"][1:]
            )
            program = hosts[name].program if program == "tagworth" else hosts[name].program[:1]
            subprocess.run([*program, *arguments], env=hosts[name].env, check=True)

        def media():
            return webs[0].get("campaigns/films/media/").json()

        wait_for(lambda: media()["playable"] == 12 and not media()["to_encode"], "the media worker")
        for turn in range(6):
            claim = webs[turn % 2].post("campaigns/films/claims/").json()
            body = {"tags": tags[claim["video"]["video_id"]]}
            assert webs[1 - turn % 2].post(f"claims/{claim['id']}/annotation/", json=body).status_code == 201

        link = claim["video"]["media_url"].replace(REQUIRED["TAGWORTH_URL"], hosts["web"].url)
        signed = requests.get(link, headers=FROM_PROXY, allow_redirects=False).headers["Location"]
        part = requests.get(signed, headers={"Range": "bytes=4-7"})
        assert (part.status_code, part.content) == (206, b"ftyp")
        assert requests.get(signed.partition("?")[0]).status_code == 403

        wait_for(
            lambda: any(done["queries"] == 6 for done in webs[0].results("campaigns/films/rounds/")),
            "a round",
        )
        similar = "campaigns/films/videos/clip-0001/similar/"
        wait_for(lambda: all(web.get(similar).json().get("results") for web in webs), "recommendations")
        assert not [job for job in webs[0].results("campaigns/films/jobs/") if job["error"]]

        plain = webs[0].get("campaigns/", headers={"X-Forwarded-Proto": "http"}, allow_redirects=False)
        assert plain.headers["Location"].startswith(REQUIRED["TAGWORTH_URL"])
        notice, link, *lines = hosts["web"].log.read_text().splitlines()
        assert "first account" in notice and f"{REQUIRED['TAGWORTH_URL']}/join/" in link
        logged = list(map(json.loads, lines))
        assert any(line.get("view") == "api:claims" and line["status"] == 201 for line in logged)

        def cached(name):
            return [path for path in (hosts[name].folder / "data/cache").rglob("*") if path.is_file()]

        def tidy(name):
            hosts[name].python("from annotation.services import caches; caches.tidy()")

        tidy("web")
        assert cached("web") and cached("rounds")
        assert webs[0].post("campaigns/films/deletion/", json={"confirm": "films"}).ok
        count = "from annotation.models.campaigns import Campaign; print(Campaign.objects.count())"
        wait_for(lambda: operator.python(count).strip() == "0", "the deletion")
        for name in ("web", "rounds"):
            tidy(name)
            assert not cached(name)
