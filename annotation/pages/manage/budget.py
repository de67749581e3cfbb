from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import campaign_page
from annotation.pages.charts import Axis, Chart, Series
from annotation.pages.manage.fields import setting_fields
from annotation.selectors import timings
from annotation.selectors.budget import open_claims, total_cap


@campaign_page(Role.ADMIN)
def budget(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    measured = timings.latest_timings(campaign)
    fit = timings.fit(measured)
    series = [Series("Measured", [(round(length, 1), seconds) for length, seconds in measured], kind="dots")]
    if fit:
        ends = sorted({round(measured[0][0], 1), round(measured[-1][0], 1)})
        series.append(
            Series("Typical", [(length, fit.seconds(length)) for length in ends], kind="dashed", colour=2)
        )
    context = {
        "cap": total_cap(campaign, open_claims(campaign)),
        "fields": setting_fields(campaign),
        "fit": fit,
        "timed": len(measured),
        "fewest": timings.FEWEST_TO_FIT,
        "chart": Chart(
            "time",
            "Measured tagging time",
            Axis("Video length (seconds)", places=1),
            Axis("Time to tag (seconds)", places=1),
            series,
            empty="Each annotation's time appears here once tagging begins.",
        ),
    }
    return render(request, "manage/budget.html", context)
