from django.urls import include, path

from annotation.pages.manage import activity, budget, catalogue, ledger, members, overview, settings

in_campaign = [
    path("overview/", overview.overview, name="overview"),
    path("budget/", budget.budget, name="budget"),
    path("videos/", catalogue.catalogue, name="catalogue"),
    path("videos/<int:pk>/", catalogue.video, name="video"),
    path("ledger/", ledger.ledger, name="ledger"),
    path("ledger/payouts/", ledger.payouts, name="payouts"),
    path("members/", members.members, name="members"),
    path("jobs/", activity.jobs, name="jobs"),
    path("settings/", settings.settings, name="settings"),
    path("log/", activity.log, name="log"),
]
urlpatterns = [
    path("join/<str:secret>/", members.join, name="join"),
    path("c/<slug:slug>/", include(in_campaign)),
]
