"""From a config to a plan, to tasks that workers run and a store keeps, to tables and verdicts."""
