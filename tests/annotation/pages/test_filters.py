import pytest

from annotation.pages.filters import number


@pytest.mark.parametrize(
    ("value", "places", "shown"), [(-0.001, 2, "0.00"), (-0.02, 2, "-0.02"), (1200, 0, "1,200")]
)
def test_a_number_has_a_sign_only_if_its_digits_do(value, places, shown):
    assert number(value, places) == shown
