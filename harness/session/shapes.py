"""Types for the checker."""

from harness.base.shapes import Json

Summary = Json
LoggedStep = Json
LoggedCall = Json
Call = Json
Overview = Json
Sections = Json
BudgetReport = Json
