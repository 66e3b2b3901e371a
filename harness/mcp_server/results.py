"""The text of a tool's result."""


def with_warnings(text: str, warnings: list[str]) -> str:
    return "\n".join([text, *(f"Warning: {warning}" for warning in warnings)])
