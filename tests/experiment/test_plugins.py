"""A task is answered by the code that its version names, and by no other."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from projects import make_plan, table, tasks_run, write_config, write_plugin

from kmpsvm_cli.experiment.execution import workers
from kmpsvm_cli.methods.plugins import read_plugin
from kmpsvm_cli.storage.results import open_results

OWN = {"grid": None, "methods": {"own": {"method": "own:METHOD"}}}


def size_in(name="small"):
    return table("summary", f"results/{name}")["mean_n_used"][0]


def test_an_edit_takes_effect_in_the_same_process(kmpsvm):
    for size, expected_tasks in [(3, 2), (4, 2), (3, 0)]:
        write_plugin(".", size)
        assert tasks_run(kmpsvm("run", write_config(**OWN)).stderr) == expected_tasks
        assert size_in() == size


@pytest.mark.parametrize("jobs", [1, 2])
def test_two_configs_may_each_have_a_module_of_one_name(kmpsvm, jobs):
    write_plugin("a", 3), write_plugin("b", 4)
    kmpsvm("run", *(write_config(f"{name}/any.yaml", name=name, **OWN) for name in "ab"), "--jobs", jobs)
    assert (size_in("a"), size_in("b")) == (3, 4)


def test_another_configs_module_is_not_borrowed(kmpsvm, refusal):
    write_plugin("a", 3)
    kmpsvm("run", write_config("a/any.yaml", **OWN))
    Path("b").mkdir()
    assert "No module named 'own'" in refusal("run", write_config("b/any.yaml", **OWN))


def test_a_task_carries_its_code_and_refuses_any_other():
    write_plugin(".", 3)
    plan = make_plan(write_config(**OWN))
    task = pickle.loads(pickle.dumps(plan.fit_task(plan.entries[0], 0, [{}])))
    write_plugin(".", 4)
    workers.receive(plan.dataset)
    try:
        assert workers.execute(task)[1].n_used.tolist() == [3]
        assert "another version" in workers.execute(replace(task, plugin=read_plugin("own", Path.cwd())))[1].error
    finally:
        workers.forget(plan.dataset.digest)


def test_threads_with_different_code_take_turns():
    write_plugin("a", 3), write_plugin("b", 4)
    plugins = [read_plugin("own", Path(name).resolve()) for name in "ab"]

    def sizes_seen(plugin):
        with plugin.importable():
            return {import_module("own_settings").SIZE for _ in range(2000)}

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(sizes_seen, plugins * 20)) == [{3}, {4}] * 20
    assert "own_settings" not in sys.modules


def test_packages_are_followed_and_libraries_left_alone():
    sources = {
        "lab/method.py": "import numpy, random\nfrom . import parts\nfrom .deep.core import VALUE",
        "lab/parts.py": "",
        "lab/deep/__init__.py": "",
        "lab/deep/core.py": "VALUE = 7",
        "lab/unused.py": "",
        "random.py": "raise SystemExit",
        "numpy/notes.txt": "",
    }
    for name, source in sources.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(source)
    plugin = read_plugin("lab.method", Path.cwd())
    assert set(plugin.sources) == {"lab", "lab.method", "lab.parts", "lab.deep", "lab.deep.core"}
    with plugin.importable():
        assert import_module("lab.method").VALUE == 7
    assert not read_plugin("sklearn.ensemble", Path.cwd()).sources


def test_a_module_finds_the_files_beside_it_and_leaves_none(kmpsvm):
    write_plugin("a", 'int(open(__file__.replace("own_settings.py", "size.txt")).read())')
    Path("a/size.txt").write_text("5")
    kmpsvm("run", write_config("a/any.yaml", **OWN))
    assert size_in() == 5 and not Path("a/__pycache__").exists()


def test_a_plugin_goes_by_its_title_unless_two_entries_share_it(kmpsvm):
    write_plugin(".", 3)
    Path("own.py").write_text(Path("own.py").read_text().replace("sized=False", "sized=False, title='First rows'"))
    for labels, titles in [("a", ["First rows"]), ("ab", ["a", "b"])]:
        kmpsvm("run", write_config(grid=None, methods={label: {"method": "own:METHOD"} for label in labels}))
        assert [method.title for method in open_results(Path("results/small")).run.methods.values()] == titles


def test_numba_in_a_plugin_has_one_thread(kmpsvm):
    write_plugin(".", "__import__('numba').get_num_threads()")
    kmpsvm("run", write_config(**OWN))
    assert size_in() == 1
