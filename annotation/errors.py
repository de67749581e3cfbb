"""Refusals that name their cause. The API, pages and commands each show them in their own way."""


class Refusal(Exception):
    status = 400
    default_code = "invalid"

    def __init__(self, detail: str, *, code: str = "", field: str = "") -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.default_code
        self.field = field


class Invalid(Refusal):
    """The input is wrong, and sending it again will not help."""


class Forbidden(Refusal):
    status = 403
    default_code = "forbidden"


class Missing(Refusal):
    status = 404
    default_code = "not_found"


class Conflict(Refusal):
    """The input is fine, but the present state does not allow it."""

    status = 409
    default_code = "conflict"
