# docs/deployment.md explains the .env file that this needs.
name: tagworth

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    TAGWORTH_URL: ${TAGWORTH_URL:?Set TAGWORTH_URL to the address that people will use}
    TAGWORTH_SECRET_KEY: ${TAGWORTH_SECRET_KEY:?Set TAGWORTH_SECRET_KEY, for example to the output of openssl rand -hex 32}
    DATABASE_URL: postgresql://tagworth:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, for example to the output of openssl rand -hex 32}@postgres:5432/tagworth
    REDIS_URL: redis://redis:6379/0
    # The port is published on loopback only, so whatever reaches it is the host's own proxy.
    TAGWORTH_TRUSTED_PROXY: "*"
    TAGWORTH_LOG_FORMAT: json
    TAGWORTH_LOG_LEVEL: ${TAGWORTH_LOG_LEVEL:-info}
  volumes:
    - data:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-check: &check
  interval: 30s
  timeout: 15s
  start_period: 60s

services:
  web:
    <<: *app
    command: [web, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz?only=web')"]

  rounds:
    <<: *app
    command: [worker, rounds]
    healthcheck: { <<: *check, test: [CMD, tagworth, alive, rounds] }

  media:
    <<: *app
    command: [worker, media]
    healthcheck: { <<: *check, test: [CMD, tagworth, alive, media] }

  imports:
    <<: *app
    command: [worker, imports]
    healthcheck: { <<: *check, test: [CMD, tagworth, alive, imports] }

  background:
    <<: *app
    command: [worker, background]
    healthcheck: { <<: *check, test: [CMD, tagworth, alive, background] }

  sweeper:
    <<: *app
    command: [sweeper]
    healthcheck: { <<: *check, test: [CMD, tagworth, alive, sweeper] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: tagworth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck: { <<: *check, interval: 5s, test: [CMD, pg_isready, --host, 127.0.0.1, --username, tagworth] }

  # It carries only nudges, so it keeps nothing on disk.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck: { <<: *check, interval: 5s, test: [CMD, redis-cli, ping] }

volumes:
  data:
  postgres:
