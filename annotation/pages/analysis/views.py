from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from annotation.models.analysis import Outlook
from annotation.models.campaigns import Campaign, Role
from annotation.pages.analysis import figures
from annotation.pages.base import CampaignRequest, campaign_page, page_of
from annotation.selectors import comparison, rounds
from annotation.selectors.forecast import MOST_QUERIES
from annotation.selectors.results import Results


class ForecastForm(forms.Form):
    queries = forms.IntegerField(min_value=1, max_value=MOST_QUERIES, required=False)
    target = forms.FloatField(min_value=0.5, max_value=1, required=False)


@campaign_page(Role.ANALYST)
def results(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    found, charted = Results(campaign), rounds.charted_rounds(campaign)
    form = ForecastForm(request.GET)
    form.is_valid()
    context = {
        "results": found,
        "form": form,
        "forecast": found.ask(**form.cleaned_data),
        "per_query": figures.auc_per_query(found, charted),
        "per_money": figures.auc_per_money(found, charted),
        "gain": figures.gain_over_no_tags(charted),
        "change": figures.change_by_round(charted),
        "per_viewer": figures.viewer_auc(charted),
    }
    return render(request, "analysis/results.html", context)


@campaign_page(Role.ANALYST)
def round_list(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    outlook = Outlook.objects.filter(campaign=campaign).first()
    context = {
        "page": page_of(request, rounds.finished_rounds(campaign).reverse()),
        "outlook": outlook,
        "charts": figures.progress(rounds.charted_rounds(campaign), outlook),
        "tags": figures.tag_frequencies(outlook),
    }
    return render(request, "analysis/rounds.html", context)


@campaign_page(Role.ANALYST)
def one_round(request: CampaignRequest, campaign: Campaign, number: int) -> HttpResponse:
    finished = rounds.round_numbered(campaign, number)
    around = campaign.rounds.filter(number__in=[number - 1, number + 1])
    neighbours = {other.number - number: other for other in around}
    page = page_of(request, rounds.picks(finished))
    picks = [
        (claim, rounds.PICK_REASONS[rounds.why_picked(claim)], rounds.tags_given(claim)) for claim in page
    ]
    context = {
        "round": finished,
        "before": neighbours.get(-1),
        "after": neighbours.get(1),
        "changes": rounds.changes_between(neighbours[-1], finished) if -1 in neighbours else [],
        "page": page,
        "picks": picks,
    }
    return render(request, "analysis/round.html", context)


@campaign_page(Role.ANALYST)
def compare(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    strategies = comparison.strategy_comparison(campaign)
    comparable, slugs = comparison.comparable_campaigns(request.member.user), request.GET.getlist("campaigns")
    context = {
        "strategies": strategies,
        "fewest_unbiased": comparison.FEWEST_UNBIASED,
        "replayed": figures.replayed_strategies(campaign, strategies),
        "others": [other for other in comparable if other != campaign],
        "slugs": slugs,
        "side_by_side": figures.campaigns_side_by_side(comparison.side_by_side(campaign, comparable, slugs)),
    }
    return render(request, "analysis/compare.html", context)
