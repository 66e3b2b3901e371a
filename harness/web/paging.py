"""Which part of a long list a page shows, and the addresses of its neighbours."""

import math
from typing import NamedTuple
from urllib.parse import quote, urlencode

from flask import request

SIZE = 50


class Page(NamedTuple):
    number: int
    total: int  # of the things in the whole list

    @property
    def last(self) -> int:
        return max(math.ceil(self.total / SIZE), 1)

    @property
    def start(self) -> int:
        return min((self.number - 1) * SIZE, self.total)

    @property
    def end(self) -> int:
        return min(self.start + SIZE, self.total)


def asked_number() -> int:
    return max(request.args.get("page", 1, type=int), 1)


def typed(*names: str) -> dict[str, str]:
    """Return these fields of the form. One that is missing is empty."""
    return {name: request.args.get(name, "").strip() for name in names}


def address_with(**changes: object) -> str:
    """Return this page's address with some parameters changed, on its first page unless `page` is one of them."""
    parameters = {**request.args.to_dict(), "token": "", "page": "", **changes}
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"?{query}" if query else quote(request.path)
