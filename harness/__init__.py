"""The Python interface is `harness.api`."""
