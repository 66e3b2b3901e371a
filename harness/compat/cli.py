"""Earlier names in `harness.cli`."""

from harness.cli import audit, budget, doctor, grades, importing, install, rules, serve, status, test_bed

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {
    "harness.cli.guard": {
        "rule": rules.rule,
        "rule_add": rules.rule_add,
        "rule_list": rules.rule_list,
        "rule_remove": rules.rule_remove,
    },
    "harness.cli.measuring": {
        "import_command": importing.import_command,
        "fold_in": importing.fold_in,
        "grade": grades.grade,
        "serve": serve.serve,
    },
    "harness.cli.setup": {
        "init": install.init,
        "uninstall": install.uninstall,
        "doctor_command": doctor.doctor_command,
        "test_bed": test_bed.test_bed,
    },
    "harness.cli.sessions": {
        "status": status.status,
        "scratchpad": status.scratchpad,
        "budget": budget.budget,
        "statusline": budget.statusline,
        "audit": audit.audit,
    },
}
