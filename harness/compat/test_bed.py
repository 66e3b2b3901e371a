"""Earlier names in `harness.test_bed`."""

from pathlib import Path
from typing import Self

from harness.test_bed.bench import data, timing
from harness.test_bed.builder import Builder
from harness.test_bed.transcripts import BUILDERS


class Transcript(Builder):
    """The one class for all hosts. An instance is also of its host's builder, which does the work."""

    def __new__(cls, host: str, *arguments: object, **options: object) -> Self:
        combined: type[Self] = type(cls.__name__, (cls, BUILDERS[host]), {})
        return object.__new__(combined)

    def __init__(
        self,
        host: str,
        path: Path,
        session: str,
        cwd: Path,
        *,
        headless: bool = False,
        branch: str = "main",
        time: str = "",
    ) -> None:
        super().__init__(path, session, cwd, headless=headless, branch=branch, time=time)


MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {
    "harness.test_bed.benchmark": {
        "Size": data.Size,
        "SIZES": data.SIZES,
        "Job": timing.Job,
        "peak_mb": timing.peak_mb,
    },
    "harness.test_bed.transcripts": {"Transcript": Transcript},
}
