"""Brace lists, as in `src/{a,b}.py`."""


def choices(word: str, most: int) -> list[str]:
    """Return the words that a shell makes of this one, but no more than `most`."""
    found: list[str] = []
    waiting = [word]
    while waiting and len(found) < most:
        current = waiting.pop()
        if made := _opened(current, most):
            waiting += reversed(made)
        else:
            found.append(current)
    return list(dict.fromkeys(found)) if len(found) < most else found


def _opened(word: str, most: int) -> list[str]:
    """Return one word for each item of the first list that closes, or none if there is no list."""
    openings = []
    for at, character in enumerate(word):
        if character == "{":
            openings.append(at)
        elif character == "}" and openings:
            start = openings.pop()
            items = _items(word[start + 1 : at], most)
            if items and word[start - 1 : start] != "$":
                return [word[:start] + item + word[at + 1 :] for item in items[:most]]
    return []


def _items(inside: str, most: int) -> list[str]:
    if "," in inside:
        return inside.split(",")
    first, _, last = inside.partition("..")
    if not (first.isdecimal() and last.isdecimal()) or len(inside) > 40:
        return []
    low, high = sorted((int(first), int(last)))
    width = len(first) if first.startswith("0") else 0
    return [str(number).zfill(width) for number in range(low, min(high + 1, low + most))]
