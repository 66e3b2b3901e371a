"""Words that several checks share."""

RUN_INIT = "Run `harness init`."
_MOST_NAMED = 5


def first_few(names: list[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        return f"{listed} and {len(names) - _MOST_NAMED} more"
    return listed
