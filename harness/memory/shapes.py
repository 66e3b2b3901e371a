"""Types for the checker."""

from harness.base.shapes import Json

Entry = Json
Snapshot = Json
