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
