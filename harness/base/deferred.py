"""Standard modules that are imported when first used. Together they cost a hook a third of Python's start-up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import json
    import re
else:

    class _Deferred:
        def __init__(self, name: str) -> None:
            self._name = name

        def __getattr__(self, attribute: str) -> object:
            value = getattr(__import__(self._name), attribute)
            setattr(self, attribute, value)
            return value

    json = _Deferred("json")
    re = _Deferred("re")

__all__ = ["json", "re"]
