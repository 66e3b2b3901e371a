"""Earlier names in `harness.cli`."""

from harness.cli import audit, budget, grades, importing, serve, status

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {
    "harness.cli.measuring": {
        "import_command": importing.import_command,
        "fold_in": importing.fold_in,
        "grade": grades.grade,
        "serve": serve.serve,
    },
    "harness.cli.sessions": {
        "status": status.status,
        "scratchpad": status.scratchpad,
        "budget": budget.budget,
        "statusline": budget.statusline,
        "audit": audit.audit,
    },
}
