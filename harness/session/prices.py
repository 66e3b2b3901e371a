"""What tokens cost at list prices, by the table that comes with genai-prices.

That takes 0.2 s to load, and every command loads this module, so each function imports it for itself.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from harness.base import clock
from harness.session.story import Cost
from harness.store.sessions import Spending

DIGITS = 6


def cost_of(passes: Sequence[Spending]) -> Cost:
    """Price each pass by its own model, day and size. Those with the same rates go together, which is far quicker."""
    usage_at: dict[tuple[str, str, int], Counter[str]] = {}
    unpriced = set()
    for each in filter(lambda each: each.spent, passes):
        day = each.ts[:10]
        if rates := _rates(each.model, day):
            usage_at.setdefault((each.model, day, _tier(rates, each.size)), Counter()).update(_usage(each))
        else:
            unpriced.add(each.model or "an unnamed model")
    return {
        "usd": round(_price(usage_at), DIGITS) if usage_at else None,
        "at_least": bool(unpriced) or sum(each.partial for each in passes) > 0,
        "unpriced": sorted(unpriced),
    }


def _usage(one_pass: Spending) -> dict[str, int]:
    """Return it as the library counts, each kind within the wider one. What is not split gets the lowest rate."""
    read = max(one_pass.spent - one_pass.output, 0)
    cached = max(read - one_pass.input, 0)
    written = min(one_pass.cache_write, cached)
    return {
        "input_tokens": read,
        "cache_read_tokens": cached - written,
        "cache_write_tokens": written,
        "cache_write_1h_tokens": min(one_pass.cache_write_1h, written),
        "output_tokens": one_pass.output,
    }


@cache
def _rates(model: str, day: str) -> dict[str, Any]:
    """Return none for a model that the table lacks, or has without a price."""
    from genai_prices import Usage, calc_price

    moment = datetime.fromtimestamp(clock.to_seconds(day) or 0, UTC)
    try:
        priced = calc_price(Usage(input_tokens=1), model, genai_request_timestamp=moment)
    except LookupError:
        return {}
    return vars(priced.model_price) if priced.total_price else {}


def _tier(rates: dict[str, Any], size: int) -> int:
    """Some models charge more for all of a long request. Return the size above which this one's rates hold."""
    tiers = getattr(rates["input_mtok"], "tiers", [])
    return max((tier.start for tier in tiers if size > tier.start), default=0)


def _price(usage_at: dict[tuple[str, str, int], Counter[str]]) -> float:
    """Give the library the rates of just one tier, or it would take a sum of requests for a long one."""
    from genai_prices.types import ModelPrice, TieredPrices, Usage

    prices = []
    for (model, day, tier_start), usage in usage_at.items():
        rates = _rates(model, day).copy()
        for name, rate in rates.items():
            if isinstance(rate, TieredPrices):
                rates[name] = [rate.base, *(tier.price for tier in rate.tiers if tier.start <= tier_start)][-1]
        prices.append(ModelPrice(**rates).calc_price(Usage(**usage))["total_price"])
    return float(sum(prices))
