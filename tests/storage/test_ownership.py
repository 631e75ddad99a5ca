"""No command deletes or replaces a file that it did not write, and no figure outlives its results."""

import shutil
from pathlib import Path

import pytest
from projects import timeless_tables, write_config, write_rings
from samples import ROOT
from undrawn import undrawn  # noqa: F401 (a fixture)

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
    refused(FOLDER / "points.csv", "run", again, "--set", "regions=[2]", "--force")
    kmpsvm("run", again)
    assert (FOLDER / "points.csv").read_bytes() == points and not (FOLDER / "models.csv").exists()


def test_a_table_that_was_changed_is_the_users_until_they_delete_it(kmpsvm, refusal, refused, config):
    kmpsvm("run", config)
    tables, summary = timeless_tables(FOLDER), FOLDER / "summary.csv"
    summary.write_bytes(summary.read_bytes()[:30])
    assert "delete it and run the experiment again" in refusal("plot", "results")
    refused(summary, "run", config)
    summary.unlink()
    kmpsvm("run", config)
    assert timeless_tables(FOLDER) == tables


@pytest.mark.parametrize("name", ["small/figures/accuracy.png", "small/figures", "REPORT.md", "REPORT.html"])
def test_a_report_replaces_nothing_of_the_users(kmpsvm, refused, config, name):
    kmpsvm("run", config)
    refused(plant(name, "results"), "report", "results")


def test_ones_own_report_is_kept_although_it_has_our_heading(kmpsvm, refused, config):
    mine, text = plant("REPORT.md", "results"), "# Reproduction report\n\nmy own work\n"
    mine.write_text(text)
    kmpsvm("run", config)
    kmpsvm("run", config, *CHANGED)
    refused(mine, "report", "results")
    assert "REPORT.md.bak" in kmpsvm("report", "results", "--force").stderr
    assert Path("results/REPORT.md.bak").read_text() == text != mine.read_text()


def test_force_keeps_every_file_of_the_users_beside_ours(kmpsvm, config):
    older, mine = plant("summary.csv.bak"), plant("summary.csv")
    older.write_text("older work")
    assert "summary.csv.bak2" in kmpsvm("run", config, "--force").stderr
    assert "ran 0 tasks" in kmpsvm("run", config, "--force").stderr
    assert older.read_text() == "older work" and (FOLDER / "summary.csv.bak2").read_text() == "my own work\n"
    assert mine.read_text().startswith("method,")
    plant("figures/accuracy.png")
    kmpsvm("plot", "results", "--force")
    assert (FOLDER / "figures/accuracy.png.bak").read_text() == "my own work\n"


@pytest.mark.parametrize("name", ["sweep.csv", "timings.csv", "run.json"])
def test_an_edit_in_a_git_clone_is_kept(kmpsvm, refused, config, name):
    kmpsvm("run", config)
    (FOLDER / ownership.LOCAL).unlink()
    text = (FOLDER / name).read_text()
    (FOLDER / name).write_text(text.replace("{", '{"mine": 1,', 1) if name == "run.json" else text + "mine\n")
    refused(FOLDER / name, "run", config)


def test_an_edited_page_in_a_git_clone_is_kept(kmpsvm, refused, config):
    kmpsvm("run", config)
    kmpsvm("report", "results")
    for ledger in list(Path().rglob(ownership.LOCAL)):
        ledger.unlink()
    page = Path("results/REPORT.html")
    page.write_bytes(page.read_bytes() + b"mine")
    kmpsvm("run", config, *CHANGED)
    refused(page, "report", "results")
    assert page.read_bytes().endswith(b"mine")


def test_a_checkout_that_leaves_ignored_files_behind_disowns_none(kmpsvm, config):
    kmpsvm("run", config)
    shutil.copytree("results", "committed", ignore=shutil.ignore_patterns("sweep.csv", "timings.csv", ownership.LOCAL))
    kmpsvm("run", config, *CHANGED)
    shutil.copytree("committed", "results", dirs_exist_ok=True)
    kmpsvm("run", config)
    assert not list(Path().rglob("*.bak"))


def test_the_committed_results_are_all_listed():
    for folder in (file.parent for file in ROOT.glob("results/*/run.json")):
        assert all(map(ownership.Ledger(folder).owns, ["run.json", "summary.csv"]))


def write_experiment(file, rows, **keys):
    Path(file).parent.mkdir(exist_ok=True)
    write_rings(Path(file).with_name("d.csv"), rows)
    keys = {"dataset": {"path": "d.csv"}, "methods": {"kmp-sse": {"fixed": {"log2_lambda": -1}}}} | keys
    return write_config(file, grid=None, split={"train": 20, "realizations": 2}, **keys)


@pytest.mark.parametrize("dot_files", [True, False])
def test_another_experiments_results_need_force(kmpsvm, refusal, dot_files):
    kmpsvm("run", write_experiment("e.yaml", 40))
    for ledger in [] if dot_files else list(FOLDER.glob(".kmpsvm*")):
        ledger.unlink()
    other, before = write_experiment("other/e.yaml", 50), timeless_tables(FOLDER)
    message = refusal("run", other)
    assert all(way in message for way in ("name:", "--out", "--force")) and timeless_tables(FOLDER) == before
    kmpsvm("run", write_experiment("e.yaml", 45))  # Its own data may change.
    kmpsvm("run", other, "--force")
    refusal("run", "e.yaml")


def test_another_config_may_add_methods_but_not_drop_them(kmpsvm, refusal):
    methods = {name: {"fixed": {"log2_lambda": -1}} for name in ("kmp-sse", "kmp-loo")}
    kmpsvm("run", write_experiment("one.yaml", 40))
    kmpsvm("run", write_experiment("both.yaml", 40, methods=methods))
    assert "another experiment" in refusal("run", "one.yaml")


def test_a_study_follows_the_same_rule(kmpsvm, refusal, refused, config):
    def study(file, sets):
        methods = "{kmp-sse: {fixed: {log2_lambda: -1}}, kmp-loo: {fixed: {log2_lambda: -1}}}"
        split = "{train: 30, realizations: 2}"
        Path(file).write_text(f"{{name: small, datasets: {sets}, split: {split}, sweep: [2], methods: {methods}}}")
        return file

    kmpsvm("run", study("a.yaml", "[banana, image]"))
    kmpsvm("run", "a.yaml")
    assert "another experiment" in refusal("run", study("b.yaml", "[splice]"))
    assert "another experiment" in refusal("run", config)
    refused(plant("ranks.csv"), "run", "a.yaml")
    for ledger in list(Path().rglob(".kmpsvm*")):
        ledger.unlink()
    kmpsvm("run", "a.yaml")
    assert (FOLDER / "ranks.csv.bak").read_text() == "my own work\n"


def test_a_copy_without_dot_files_works_and_loses_nothing(kmpsvm, config):
    kmpsvm("run", config)
    kmpsvm("report", "results")
    shutil.copytree("results", "copy", ignore=shutil.ignore_patterns(".*"))
    kmpsvm("plot", "copy")
    assert not list(Path("copy").rglob("*.bak"))  # The same figures again replace nothing.
    plant("stops.csv", "copy/small")
    tables = {file.read_bytes() for file in Path("copy").rglob("*.*") if file.suffix in (".csv", ".json", ".md")}
    shutil.rmtree("results")
    kmpsvm("run", config, *CHANGED, "--out", "copy")
    kmpsvm("report", "copy")
    assert tables <= set(everything().values())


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
        if file.suffix != ".npz" and file != partial:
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


def test_views_last_exactly_as_long_as_their_results(kmpsvm, config):
    kmpsvm("run", config)
    kmpsvm("plot", "results", "--format", "pdf,svg")
    kmpsvm("report", "results")
    kmpsvm("report", FOLDER)
    views = [*FOLDER.glob("figures/*"), *Path("results").rglob("REPORT.*")]
    kmpsvm("run", config, "--recompute")
    timed = [file for file in views if file.stem == "cost" or file.suffix == ".html"]
    views = [file for file in views if file not in timed]
    assert len(views) == 5 and all(map(Path.exists, views))
    assert len(timed) == 5 and not any(map(Path.exists, timed))
    mine = plant("figures/accuracy.svg")
    views.remove(mine)
    before = {*FOLDER.glob("figures/*"), *FOLDER.glob("tables/*"), *Path("results").rglob("REPORT.*")}
    said = kmpsvm("run", config, *CHANGED).stderr
    assert not any(map(Path.exists, views)) and mine.exists()
    removed = [file for file in before if not file.exists()]
    assert sum(str(file) in said for file in removed) == 6 and f" and {len(removed) - 6} more" in said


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
    assert not list(Path("clone").rglob("*.bak"))


def test_a_first_release_folder_reruns_and_loses_nothing(kmpsvm, released):
    mine = [plant("features.csv"), plant("figures/regions.png"), plant("figures/grid.pdf")]
    plant("summary.csv")
    before = set(everything().values())
    kmpsvm("run", released)
    kmpsvm("plot", "results", "--format", "png,pdf")
    kmpsvm("report", "results")
    assert before <= set(everything().values())
    views = [*FOLDER.glob("figures/accuracy.p??"), Path("results/REPORT.md"), Path("results/REPORT.html")]
    kmpsvm("run", released, *CHANGED)
    assert len(views) == 4 and not any(map(Path.exists, views))
    assert all(file.read_text() == "my own work\n" for file in [*mine, FOLDER / "summary.csv.bak"])
