import pickle

from kmpsvm_cli.core.notice import InputError, Notice, as_key

DOUBT = Notice(
    "label",
    "{column!r} or {others} may be the label; give {--target}, {--task regress} or {--group}",
    {"column": "a{b}", "others": ["x", "y"]},
)


def test_an_option_is_a_flag_for_a_command_and_a_key_for_a_config():
    start = "'a{b}' or 'x', 'y' may be the label; give "
    assert DOUBT.sentence() == start + "--target, --task regress or --group"
    assert DOUBT.sentence(as_key) == start + "dataset.target, task: regress or split.group"
    assert as_key("--no-header") == "dataset.header: false"


def test_users_braces_stay_text():
    assert Notice.plain("{--keep}").about("{0}.csv").sentence(as_key) == "{0}.csv: {--keep}"


def test_a_refusal_keeps_its_facts_on_its_way_from_a_worker():
    error = pickle.loads(pickle.dumps(InputError(DOUBT)))
    assert error.notice == DOUBT and str(error) == DOUBT.sentence()


def test_a_fact_is_withheld_unless_it_is_known_to_be_no_cell():
    facts = {"column": "age", "count": 1200, "anything_new": 61.5, "files": ["anna.csv"], "unshown": "anna"}
    notice = Notice("any", "{{{column!r}}}: {count:,} are {anything_new:g}, in {files}; give {--keep}", facts)
    stored = notice.about("anna.csv").without_cells()
    assert stored.sentence() == "[withheld]: {'age'}: 1,200 are [withheld], in [withheld]; give --keep"
    assert stored.facts == {"column": "age", "count": 1200} and stored.without_cells() == stored
    assert Notice.plain("61.5", public=True).about("anna.csv").without_cells().sentence() == "[withheld]: 61.5"
