from datetime import timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from annotation.errors import Invalid
from annotation.models.budget import LedgerEntry
from annotation.models.campaigns import Campaign, Role
from annotation.pages.base import campaign_page, page_of
from annotation.selectors import ledger as books


class Filters(forms.Form):
    since = forms.DateField(required=False)
    until = forms.DateField(required=False)
    annotator = forms.CharField(required=False)
    by = forms.ChoiceField(choices=[(period, period) for period in books.PERIODS], required=False)


def _filtered(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    form = Filters(request.GET)
    problem = " ".join(str(message) for messages in form.errors.values() for message in messages)
    asked = {name: value for name, value in form.cleaned_data.items() if value}
    try:
        found = books.entries(campaign, asked.get("since"), asked.get("until"), asked.get("annotator", ""))
    except Invalid as refusal:
        problem = refusal.detail
    return {"asked": asked, "problem": problem, "found": LedgerEntry.objects.none() if problem else found}


@campaign_page(Role.ADMIN)
def ledger(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = _filtered(request, campaign)
    reversal = LedgerEntry.objects.filter(annotation=OuterRef("annotation"), kind=LedgerEntry.Kind.REVERSAL)
    newest = books.with_details(context["found"]).annotate(undone=Exists(reversal)).order_by("-created_at")
    return render(request, "manage/ledger.html", context | {"page": page_of(request, newest)})


@campaign_page(Role.ADMIN)
def payouts(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    context = _filtered(request, campaign)
    report = books.payouts(context["found"], context["asked"].get("by", ""))
    today = timezone.localdate()
    last_month = today.replace(day=1) - timedelta(days=1)
    context |= {
        "report": report,
        "queries": sum(payout.queries for payout in report),
        "reversed": sum(payout.reversed for payout in report),
        "amount": sum((payout.amount for payout in report), Decimal(0)),
        "periods": books.PERIODS,
        "presets": {
            "This month": (today.replace(day=1), today),
            "Last month": (last_month.replace(day=1), last_month),
        },
    }
    return render(request, "manage/payouts.html", context)
