"""Types for the checker."""

from harness.base.shapes import Json

Grade = Json
PassRate = Json
