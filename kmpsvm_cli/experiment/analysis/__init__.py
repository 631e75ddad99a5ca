"""From finished tasks to tables, errors and verdicts."""
