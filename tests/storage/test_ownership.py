"""No command deletes or replaces a file that it did not write, and no figure outlives its results."""

import shutil
from pathlib import Path

import pytest
from projects import timeless_tables, write_config, write_rings
from samples import ROOT

from kmpsvm_cli.storage import ownership

FOLDER = Path("results/small")
CHANGED = ("--set", "sweep=[2, 3]")


def plant(name, folder=FOLDER):
    file = Path(folder, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("my own work\n")
    return file


def everything():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.fixture
def config():
    return write_config(grid=None, methods={"kmp-sse": {"fixed": {"log2_lambda": -1}}})


@pytest.fixture
def refused(refusal):
    def check(file, *arguments):
        before = everything()
        assert str(file) in refusal(*arguments)
        assert everything() == before

    return check


@pytest.fixture
def released():
    """A folder that the first release ran, drew as PNG and PDF, and reported on."""
    shutil.copytree(ROOT / "tests/formats/drawn-1", ".", dirs_exist_ok=True)
    return "small.yaml"


@pytest.mark.parametrize("name", ["summary.csv", "timings.csv", "run.json", "tasks", ".lock", ".kmpsvm-ledger"])
def test_a_file_in_the_way_is_refused_before_any_config_runs(config, refused, name):
    refused(plant(name), "run", write_config("first.yaml", name="first"), config)


def test_files_that_are_not_in_the_way_are_left_alone_and_unread(kmpsvm, config):
    names = ["features.csv", "points.csv", "figures/regions.png", ".notes.partial", "tasks/.a.1.partial", "REPORT.md"]
    files = [*map(plant, names), plant("deep/.summary.csv.1.partial"), plant("REPORT.md", "results")]
    kmpsvm("run", config)
    kmpsvm("plot", "results")
    kmpsvm("run", config, *CHANGED)
    assert all(file.read_text() == "my own work\n" for file in files)


def test_the_data_being_read_survives_even_if_we_wrote_it(kmpsvm, refused):
    kmpsvm("run", write_config(dataset={"path": write_rings()}, regions=[2]))
    points = (FOLDER / "points.csv").read_bytes()
    again = write_config(dataset={"path": "results/small/points.csv"}, split={"train": 40}, grid=None)
    refused(FOLDER / "points.csv", "run", again, "--set", "regions=[2]")
    kmpsvm("run", again)
    assert (FOLDER / "points.csv").read_bytes() == points and not (FOLDER / "models.csv").exists()


def test_a_table_that_was_changed_is_the_users_until_they_delete_it(kmpsvm, refusal, refused, config):
    kmpsvm("run", config)
    tables, summary = timeless_tables(FOLDER), FOLDER / "summary.csv"
    summary.write_bytes(summary.read_bytes()[:30])
    assert "delete it and run the experiment again" in refusal("plot", "results")
    refused(summary, "run", config, "--force")
    summary.unlink()
    kmpsvm("run", config)
    assert timeless_tables(FOLDER) == tables


@pytest.mark.parametrize("name", ["small/figures/accuracy.png", "small/figures", "REPORT.md", "REPORT.html"])
def test_a_report_replaces_nothing_of_the_users(kmpsvm, refused, config, name):
    kmpsvm("run", config)
    refused(plant(name, "results"), "report", "results")


@pytest.mark.parametrize("target", ["moved.csv", "nowhere.csv"])
def test_a_link_is_the_users(kmpsvm, refused, config, target):
    kmpsvm("run", config)
    (FOLDER / "stops.csv").rename("moved.csv")
    (FOLDER / "stops.csv").symlink_to(Path(target).absolute())
    refused(FOLDER / "stops.csv", "run", config)


@pytest.mark.parametrize("renames", [0, 1, 3, 8, 9, 10])
def test_a_run_that_dies_between_two_files_completes_next_time(kmpsvm, released, monkeypatch, renames):
    replace, done = Path.replace, []

    def dying(partial, file):
        if file.suffix != ".npz":
            if len(done) == renames:
                raise KeyboardInterrupt
            done.append(file)
        return replace(partial, file)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        kmpsvm("run", released, *CHANGED, status=130)
    kmpsvm("run", released, *CHANGED)
    kmpsvm("run", released, *CHANGED, "--out", "undisturbed")
    assert timeless_tables(FOLDER) == timeless_tables("undisturbed/small")
    assert not list(FOLDER.glob("figures/*"))


def test_views_last_exactly_as_long_as_their_results(kmpsvm, config):
    kmpsvm("run", config)
    kmpsvm("plot", "results", "--format", "pdf,svg")
    kmpsvm("report", "results")
    kmpsvm("report", FOLDER)
    views = [*FOLDER.glob("figures/*"), *Path("results").rglob("REPORT.*")]
    kmpsvm("run", config, "--force")
    timed = [file for file in views if file.stem == "cost" or file.suffix == ".html"]
    views = [file for file in views if file not in timed]
    assert len(views) == 5 and all(map(Path.exists, views))
    assert len(timed) == 5 and not any(map(Path.exists, timed))
    mine = plant("figures/accuracy.svg")
    views.remove(mine)
    said = kmpsvm("run", config, *CHANGED).stderr
    assert all(str(file) in said and not file.exists() for file in views) and mine.exists()


def test_plot_removes_a_stale_figure_in_another_format(kmpsvm, config):
    kmpsvm("run", config)
    kmpsvm("plot", "results", "--format", "pdf")
    kmpsvm("run", config, *CHANGED, "--out", "pulled")
    shutil.copytree("pulled", "results", dirs_exist_ok=True, ignore=shutil.ignore_patterns(ownership.LOCAL))
    assert "accuracy.pdf" in kmpsvm("plot", "results").stderr
    assert {file.name for file in FOLDER.glob("figures/*")} == {"accuracy.png", "cost.png"}


def test_a_git_clone_reruns_and_only_what_holds_times_changes(kmpsvm, config):
    kmpsvm("run", config)
    kmpsvm("report", "results")
    ignored = shutil.ignore_patterns("tasks", ".lock", "sweep.csv", "timings.csv", "REPORT.html", ownership.LOCAL)
    shutil.copytree("results", "clone", ignore=ignored)
    committed = {file: data for file, data in everything().items() if file.parts[0] == "clone"}
    stops = Path("clone/small/stops.csv")
    stops.write_bytes(stops.read_bytes().replace(b"\n", b"\r\n"))  # as git checks it out on Windows
    kmpsvm("run", config, "--out", "clone")
    changed = {file.name for file, data in committed.items() if not file.exists() or file.read_bytes() != data}
    assert changed == {"run.json", "cost.png", ownership.SHARED}


def test_a_first_release_folder_reruns_and_only_its_own_files_go(kmpsvm, released):
    views = [*FOLDER.glob("figures/*"), *Path("results").glob("REPORT.*")]
    mine = [plant("features.csv"), plant("figures/regions.png"), plant("figures/grid.pdf")]
    kmpsvm("run", released)
    kmpsvm("plot", "results", "--format", "png,pdf")
    kmpsvm("report", "results")
    kmpsvm("run", released, *CHANGED)
    assert len(views) == 4 and not any(map(Path.exists, views))
    assert all(file.read_text() == "my own work\n" for file in mine)


def test_a_first_release_report_goes_with_its_results(kmpsvm, released):
    kmpsvm("run", released, *CHANGED)
    assert not [*Path("results").glob("REPORT.*"), *FOLDER.glob("figures/*")]


def test_a_file_put_in_place_of_a_first_release_table_is_the_users(refused, released):
    refused(plant("summary.csv"), "run", released)
