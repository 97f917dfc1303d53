import pytest
from duegraph.receivables.policy import Policy
from duegraph.receivables.shortfalls import shortfall
from tiny_books import money


@pytest.mark.parametrize(
    ("amount", "tax", "short", "why"),
    [
        (110_000, 10_000, 660, "fee"),
        (110_000, 10_000, 1100, "fee"),
        (110_000, 10_000, 1101, None),
        (110_000, 10_000, 10_210, "withholding"),
        (110_000, 10_000, 11_231, "withholding"),
        (110_000, 10_000, 10_211, None),
        (11_000, 1000, 1021, "withholding"),
        (110_000, None, 10_210, "withholding"),
        (108_000, None, 10_210, "withholding"),
        (108_000, 0, 10_210, None),
        (36_666, None, 3403, "withholding"),  # 33,333 before tax; both taxes round down
        (1_650_000, 150_000, 204_200, "withholding"),  # 102,100 + 20.42% of 500,000
        (1_650_000, 150_000, 153_150, None),
        (1000, None, 1000, None),  # nothing was paid
    ],
)
def test_what_explains_a_remainder_in_yen(amount, tax, short, why):
    assert shortfall(money(amount), money(tax), money(short), "JPY", Policy()) == why


def test_other_currencies_have_no_withholding_and_no_fee_until_a_ceiling_is_set():
    assert shortfall(money(110_000), None, money(10_210), "USD", Policy()) is None
    assert shortfall(money(900), None, money(15), "USD", Policy()) is None
    assert shortfall(money(900), None, money(15), "USD", Policy(fee_ceilings="USD:25")) == "fee"
