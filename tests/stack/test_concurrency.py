import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

QUERIES = 1000
PRICE = Decimal("0.07")


def tag_until_refused(client):
    """Some submits are sent twice, as after a lost reply."""
    tagged = []
    while (claim := client.post("campaigns/busy/claims/")).status_code == 201:
        url, body = f"claims/{claim.json()['id']}/annotation/", {"tags": ["cat", f"tag {len(tagged) % 9}"]}
        assert client.post(url, json=body).status_code == 201
        if len(tagged) % 10 == 0:
            assert client.post(url, json=body).status_code == 200
        tagged.append(claim.json()["video"]["video_id"])
    assert claim.status_code == 409, claim.text
    assert claim.json()["code"] in ("budget_spent", "budget_reserved")
    return tagged


def test_eight_clients_spend_the_budget_exactly(any_installation):
    site = any_installation
    site.run("migrate")
    site.python(
        "from tests.support.factories import make_campaign\n"
        f"make_campaign([1] * 1200, name='busy', cost_per_video='{PRICE}', max_spend='{QUERIES * PRICE}')"
    )
    clients = site.clients("busy", "annotator", 8)
    with site.serve("web"), ThreadPoolExecutor(8) as pool:
        tagged = Counter(video for videos in pool.map(tag_until_refused, clients) for video in videos)

    # Equal videos queue in the order of their import.
    assert tagged == Counter(f"v{row}" for row in range(QUERIES))
    books = site.python(
        "from annotation.models.campaigns import Campaign\n"
        "campaign = Campaign.objects.get()\n"
        "amounts = list(campaign.ledger.values_list('amount', flat=True))\n"
        "print(campaign.annotations.count(), len(amounts), campaign.queries, sum(amounts), campaign.spent)"
    )
    assert list(map(Decimal, books.split())) == [QUERIES] * 3 + [QUERIES * PRICE] * 2
    assert not re.search("ERROR|WARNING|Traceback", site.log.read_text())
