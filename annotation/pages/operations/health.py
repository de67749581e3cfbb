from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from annotation.selectors.health import live_processes


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """`?only=web` is for load balancers: annotators can go on while a worker is down."""
    try:
        down = [process for process, count in live_processes().items() if not count]
    except DatabaseError:
        down = ["database"]
    else:
        down = [] if request.GET.get("only") == "web" else down
    return JsonResponse({"ready": not down, "down": down}, status=503 if down else 200)
