import re

from projects import FIXED, write_config


def test_a_run_of_several_experiments_counts_the_tasks_of_all(kmpsvm):
    configs = [write_config(f"{name}.yaml", name=name, grid=None, methods={"kmp-sse": FIXED}) for name in "ab"]
    shown = re.findall(r"all tasks \((.*)\) .* (\d+/\d+) (\d+) left", kmpsvm("run", *configs).stderr)
    assert shown == [("experiment 1 of 2", "2/4", "2"), ("experiment 2 of 2", "4/4", "0")]
