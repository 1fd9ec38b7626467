import math

import pytest

from stats_core import Estimate, InputError
from stats_core.results import conclude


@pytest.mark.parametrize(
    ("gap", "options", "expected"),
    [
        ((2, 1, 3), {}, "better"),
        ((2, 1, 3), {"higher_is_better": False}, "worse"),
        ((2, 0, 4), {}, "unclear"),
        ((0, 0, 0), {}, "same"),
        ((2, 1, 3), {"margin": 3}, "same"),
        ((2, 1, 3), {"margin": 2.5}, "better"),
        ((2, 1, 3), {"margin": 2.5, "beyond_margin": True}, "unclear"),
        ((4, 1, 7), {"margin": 2.5, "beyond_margin": True}, "unclear"),
        ((4, 2, 6), {"margin": 2.5, "beyond_margin": True}, "better"),
        ((0, -math.inf, 1), {"margin": 5}, "unclear"),
        ((math.nan,) * 3, {}, "unclear"),
    ],
)
def test_a_conclusion_and_its_mirror_image(gap, options, expected):
    assert conclude(Estimate(*gap), **options) == expected
    mirrored = {"better": "worse", "worse": "better"}.get(expected, expected)
    assert conclude(Estimate(*gap).scaled(-1), **options) == mirrored


def test_a_negative_margin_is_refused():
    with pytest.raises(InputError, match="zero or more"):
        conclude(Estimate(0, -1, 1), margin=-1)
