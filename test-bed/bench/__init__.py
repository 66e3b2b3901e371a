"""The parts of the benchmark: made-up data, what is run, timing, and the report."""
