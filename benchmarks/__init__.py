"""What `scripts/bench` runs. Each section is a module whose `run(bench)` yields tables."""
