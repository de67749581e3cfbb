from django.db.models import Expression, F, FloatField, Value
from django.db.models.functions import Coalesce, Greatest, Round

from annotation.models.campaigns import Campaign
from annotation.models.money import MONEY_PLACES, SMALLEST_PRICE, money_field

# Only where no length is known at all; it keeps a cost that is all per minute positive.
ASSUMED_SECONDS = 60.0


def price_of_video(campaign: Campaign) -> Expression:
    """Each video's cost at the campaign's rates, which need not be saved ones."""
    seconds = Coalesce("duration", Value(campaign.median_duration or ASSUMED_SECONDS))
    by_rates = Value(float(campaign.cost_per_video)) + seconds * Value(float(campaign.cost_per_minute) / 60)
    rounded = Round(by_rates, MONEY_PLACES, output_field=FloatField())
    positive = Greatest(rounded, Value(float(SMALLEST_PRICE)), output_field=money_field())
    return Coalesce(F("cost"), positive, output_field=money_field())
