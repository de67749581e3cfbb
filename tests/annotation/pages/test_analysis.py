import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models.rounds import Round
from annotation.selectors.rounds import CHART_POINTS
from tests.support.factories import make_member
from tests.support.rounds import add_round, measured_campaign

pytestmark = pytest.mark.django_db


def test_a_long_campaign_takes_no_more_queries_and_keeps_its_last_point(client):
    campaign = measured_campaign()
    client.force_login(make_member(campaign, "analyst").user)

    def queries():
        with CaptureQueriesContext(connection) as made:
            for path in ("results", "rounds", "rounds/2", "compare"):
                assert client.get(f"/c/{campaign.slug}/{path}/").status_code == 200
        return len(made)

    few = queries()
    same = {"campaign": campaign, "evaluation_set": campaign.evaluation_set, "queries": 50, "spent": 50}
    same |= {"model": "default", "strategy": "mval", "auc": 0.7}
    Round.objects.bulk_create(Round(number=number, **same) for number in range(6, 600))
    last = add_round(campaign, 1.1)
    assert queries() == few
    points = client.get(f"/c/{campaign.slug}/results/").context["per_query"].series[0].points
    assert len(points) <= CHART_POINTS + 1
    assert points[-1][:2] == [last.queries, last.auc]


def test_a_senseless_forecast_is_named_and_the_page_still_shows(client):
    campaign = measured_campaign()
    client.force_login(make_member(campaign, "analyst").user)
    page = client.get(f"/c/{campaign.slug}/results/?queries=-3&target=0.8").text
    assert "Queries: Ensure this value is greater than or equal to 1" in page
    assert "An AUC of 0.8 should take about" in page
