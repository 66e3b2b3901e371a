"""The lists in `v0_2/`. Each has headings at the margin, and indented lines under them."""

from pathlib import Path

RELEASED = Path(__file__).parent / "released"  # what 0.1.0 stored
LATEST = Path(__file__).parent / "v0_2"


def read(name):
    sections = {}
    for line in (LATEST / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            sections[next(reversed(sections))].append(line.strip())
        else:
            sections[line] = []
    return sections


def write(name, sections):
    with (LATEST / f"{name}.txt").open("w", encoding="utf-8") as file:
        for heading, lines in sections.items():
            print(heading, *lines, sep="\n  ", file=file)
