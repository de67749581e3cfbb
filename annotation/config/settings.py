"""Settings, all from the environment. docs/settings.md is the reference."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from annotation.config.secret import stored_secret_key

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent.parent
# The wheel carries templates and static files inside the package; a checkout has them beside it.
INSTALLED = (PACKAGE_DIR / "templates").is_dir()
ASSET_DIR = PACKAGE_DIR if INSTALLED else PACKAGE_DIR.parent

_default_data = Path.home() / ".tagworth" if INSTALLED else ASSET_DIR / "data"
DATA_DIR = Path(env.str("TAGWORTH_DATA", "") or _default_data).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("TAGWORTH_SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret-key")
DEBUG = env.bool("TAGWORTH_DEBUG", False)

LISTEN_HOST = env.str("TAGWORTH_HOST", "127.0.0.1")
PUBLIC_URL = env.str("TAGWORTH_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

INSTALLED_APPS = [
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotation.config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "annotation.pages.navigation.navigation",
            ],
            "builtins": ["annotation.pages.filters", "django.templatetags.static"],
        },
    }
]

DATABASES = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "tagworth.sqlite3")}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
EMBEDDED_DATABASE = DATABASES["default"]["ENGINE"].endswith("sqlite3")
if EMBEDDED_DATABASE:
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts as a reader fails at once, timeout or not, when it later writes.
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
BROKER_FILE = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}"
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "max_retries": 0} if REDIS_URL else {}
JOB_LEASE_SECONDS = env.int("TAGWORTH_JOB_LEASE", 30)
SWEEP_SECONDS = env.float("TAGWORTH_SWEEP_INTERVAL", 5)

STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA_DIR / "files"
CACHE_DIR = DATA_DIR / "cache"
ALLOW_PRIVATE_ADDRESSES = env.bool("TAGWORTH_ALLOW_PRIVATE_ADDRESSES", False)
MAX_DOWNLOAD_BYTES = env.int("TAGWORTH_MAX_DOWNLOAD_MB", 20_000) * 2**20
DOWNLOAD_SECONDS = env.int("TAGWORTH_DOWNLOAD_SECONDS", 3600)
MAX_UPLOAD_BYTES = env.int("TAGWORTH_MAX_UPLOAD_MB", 20_000) * 2**20
WEB_THREADS = env.int("TAGWORTH_WEB_THREADS", 8)

STATIC_URL = "/static/"
STATICFILES_DIRS = [] if INSTALLED else [ASSET_DIR / "static"]
WHITENOISE_USE_FINDERS = True
STATIC_ROOT = None
WHITENOISE_AUTOREFRESH = DEBUG

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "media-src": ["'self'"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "annotation.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.api.errors.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
}

TIME_ZONE = env.str("TAGWORTH_TIME_ZONE", "UTC")
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "text"}},
    "root": {"handlers": ["console"], "level": env.str("TAGWORTH_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": []},
        # Refusals such as an empty queue are routine, and so are requests waiting for a thread.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
