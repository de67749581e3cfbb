"""Settings, all from the environment. docs/settings.md is the reference."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from annotation.config.environment import choice, setting, switch, time_zone
from annotation.config.secret import stored_secret_key

MEGABYTE = 2**20

PACKAGE_DIR = Path(__file__).resolve().parent.parent
# The wheel carries templates and static files inside the package; a checkout has them beside it.
INSTALLED = (PACKAGE_DIR / "templates").is_dir()
ASSET_DIR = PACKAGE_DIR if INSTALLED else PACKAGE_DIR.parent

_default_data = Path.home() / ".tagworth" if INSTALLED else ASSET_DIR / "data"
DATA_DIR = Path(setting("TAGWORTH_DATA", str(_default_data))).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = setting("TAGWORTH_SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret-key")
DEBUG = switch("TAGWORTH_DEBUG")
TIME_ZONE = time_zone("TAGWORTH_TIME_ZONE")
USE_I18N = False

# Web server

LISTEN_HOST = setting("TAGWORTH_HOST", "127.0.0.1")
PUBLIC_URL = setting("TAGWORTH_URL", "").rstrip("/")
TRUSTED_PROXY = setting("TAGWORTH_TRUSTED_PROXY", "127.0.0.1")
WEB_THREADS = setting("TAGWORTH_WEB_THREADS", 8)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_TLS = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0

INSTALLED_APPS = [
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.pages.middleware.observe",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "annotation.pages.middleware.AddressMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotation.pages.middleware.refuse_null_characters",
    "axes.middleware.AxesMiddleware",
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
STATIC_URL = "/static/"
STATICFILES_DIRS = [] if INSTALLED else [ASSET_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = DEBUG

# Database and broker

DATABASE_URL = setting("DATABASE_URL", f"sqlite:///{DATA_DIR / 'tagworth.sqlite3'}")
EMBEDDED_DATABASE = DATABASE_URL.startswith("sqlite:///")
_database: dict[str, Any]
if EMBEDDED_DATABASE:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATABASE_URL.removeprefix("sqlite:///"),
        "OPTIONS": {
            # A transaction that starts as a reader fails at once, timeout or not, when it later writes.
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864"
            ),
        },
    }
elif DATABASE_URL.startswith(("postgresql://", "postgres://")):
    _database = environ.Env.db_url_config(DATABASE_URL)
else:
    raise ImproperlyConfigured("DATABASE_URL must start with postgresql://.")
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = setting("REDIS_URL", "")
BROKER_FILE = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{BROKER_FILE}"
# A worker whose acknowledgement Redis missed would wait for ever with its one slot taken. Nudges need none.
_redis_options = {"socket_connect_timeout": 2, "max_retries": 0, "ack_emulation": False}
CELERY_BROKER_TRANSPORT_OPTIONS = _redis_options if REDIS_URL else {}
JOB_LEASE_SECONDS = setting("TAGWORTH_JOB_LEASE", 30)
SWEEP_SECONDS = JOB_LEASE_SECONDS / 6

# Files

STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA_DIR / "files"
CACHE_DIR = DATA_DIR / "cache"
S3_BUCKET = setting("TAGWORTH_S3_BUCKET", "")
S3_ENDPOINT = setting("TAGWORTH_S3_ENDPOINT", "").rstrip("/")
S3_REGION = setting("TAGWORTH_S3_REGION", "us-east-1")
_media_origins = ["'self'"]
if S3_BUCKET:
    _endpoint = S3_ENDPOINT or f"https://s3.{S3_REGION}.amazonaws.com"
    _media_origins.append(f"{_endpoint}/{S3_BUCKET}/")
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": _endpoint,
            "region_name": S3_REGION,
            "addressing_style": "path",
            "signature_version": "s3v4",
            "max_memory_size": 16 * MEGABYTE,
        },
    }

# Limits

ALLOW_PRIVATE_ADDRESSES = switch("TAGWORTH_ALLOW_PRIVATE_ADDRESSES")
MAX_DOWNLOAD_BYTES = setting("TAGWORTH_MAX_DOWNLOAD_MB", 20_000) * MEGABYTE
DOWNLOAD_SECONDS = setting("TAGWORTH_DOWNLOAD_SECONDS", 3600)
MAX_UPLOAD_BYTES = setting("TAGWORTH_MAX_UPLOAD_MB", 20_000) * MEGABYTE
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * MEGABYTE
REQUESTS_PER_MINUTE = setting("TAGWORTH_REQUESTS_PER_MINUTE", 30_000)

# Signing in

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "annotation.pages.errors.stale_form"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", PASSWORD_BACKEND]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "annotation.pages.errors.locked_out"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

OIDC_RP_CLIENT_ID = setting("TAGWORTH_OIDC_CLIENT_ID", "")
OIDC_RP_CLIENT_SECRET = setting("TAGWORTH_OIDC_CLIENT_SECRET", "")
OIDC_OP_AUTHORIZATION_ENDPOINT = setting("TAGWORTH_OIDC_AUTHORIZE_URL", "")
OIDC_OP_TOKEN_ENDPOINT = setting("TAGWORTH_OIDC_TOKEN_URL", "")
OIDC_OP_USER_ENDPOINT = setting("TAGWORTH_OIDC_USERINFO_URL", "")
OIDC_OP_JWKS_ENDPOINT = setting("TAGWORTH_OIDC_JWKS_URL", "")
OIDC_RP_SIGN_ALGO = "RS256"
OIDC_CREATE_USER = False
OIDC_USE_PKCE = True
OIDC_TIMEOUT = 10
LOGIN_REDIRECT_URL_FAILURE = "/sign-in/?refused"
if OIDC_RP_CLIENT_ID:
    AUTHENTICATION_BACKENDS.append("annotation.pages.accounts.oidc.VerifiedEmailBackend")

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": [*_media_origins, "data:", "blob:"],
        "media-src": _media_origins,
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["annotation.api.limits.AccountThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["annotation.api.limits.BoundedJSONParser"],
    "DEFAULT_PAGINATION_CLASS": "annotation.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "annotation.api.schema.Schema",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotation.api.errors.AnyAccept",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "annotation.api.errors.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tagworth",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Amounts of money are decimal strings.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    # Choices stay inline, so that two fields of one name need no names of their own.
    "POSTPROCESSING_HOOKS": [],
}

# Logs

LOG_FORMAT = choice("TAGWORTH_LOG_FORMAT", "text", "json")
LOG_LEVEL = choice("TAGWORTH_LOG_LEVEL", "warning", "debug", "info", "error").upper()
_fields = "%(levelname)s %(name)s: %(message)s"
_formatters = {
    "text": {"format": f"%(asctime)s {_fields}"},
    "json": {"()": "pythonjsonlogger.json.JsonFormatter", "format": _fields, "timestamp": True},
}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": _formatters[LOG_FORMAT]},
    "filters": {
        "not_a_probe": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: getattr(record, "status_code", 0) != 503,
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "chosen"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "annotation": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "WARNING"},
        # Refusals such as an empty queue are routine, and so are requests waiting for a thread.
        "django.request": {"level": "ERROR", "filters": ["not_a_probe"]},
        "waitress.queue": {"level": "ERROR"},
    },
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
