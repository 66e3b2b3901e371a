"""Types for the checker."""

from harness.base.shapes import Json

Rule = Json
