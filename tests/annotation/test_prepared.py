import pytest

from annotation.models.catalogue import Video
from annotation.prepared import prepared
from tests.support.factories import make_campaign

pytestmark = pytest.mark.django_db


def test_a_query_is_built_once_for_each_shape_and_run_with_each_calls_values():
    first, second, built = make_campaign([3, 2, 1]), make_campaign([9]), []

    @prepared
    def frequencies(campaign_id, least, *, count):
        built.append(count)
        videos = Video.objects.filter(campaign_id=campaign_id).order_by("-frequency")
        videos = videos if least is None else videos.filter(frequency__gte=least)
        return videos.values_list("frequency", flat=True)[:count]

    assert frequencies(first.pk, 2, count=5) == [3, 2]
    assert frequencies(second.pk, 0, count=5) == [9]
    assert frequencies(first.pk, None, count=5) == [3, 2, 1]
    assert frequencies(first.pk, None, count=1) == [3]
    assert frequencies(10**30, None, count=1) == []
    assert built == [5, 5, 1]
