from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse

from annotation.models.campaigns import Campaign


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    Campaign.objects.exists()
    return JsonResponse({"status": "ready"})
