from django.urls import path

from annotation.api.analysis import comparison, results, rounds

urlpatterns = [
    path("campaigns/<slug:slug>/rounds/", rounds.Rounds.as_view(), name="rounds"),
    path("campaigns/<slug:slug>/rounds/<int:number>/", rounds.OneRound.as_view(), name="round"),
    path("campaigns/<slug:slug>/rounds/<int:number>/picks/", rounds.Picks.as_view(), name="round-picks"),
    path("campaigns/<slug:slug>/results/", results.Summary.as_view(), name="results"),
    path("campaigns/<slug:slug>/forecast/", results.Forecasts.as_view(), name="forecast"),
    path("campaigns/<slug:slug>/replay/", comparison.Strategies.as_view(), name="replay"),
    path("campaigns/<slug:slug>/comparison/", comparison.SideBySide.as_view(), name="comparison"),
]
