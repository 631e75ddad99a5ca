"""Opening the results of earlier releases. Nothing else knows their formats, and their folders are left as they are.

A table is migrated as text, before its cells are checked.
"""

from functools import partial

from ...core.errors import Damage
from . import from_1, from_2, from_3
from .step import Json, Reader, Step

# Adding a step raises the version, which then needs a sample in tests/formats/.
STEPS = [Step(module.migrate_record, module.migrate_table) for module in (from_1, from_2, from_3)]
FORMAT_VERSION = 1 + len(STEPS)


def migrate_record(record: Json, version: int) -> Json:
    """Return a record of this version as today's version has it."""
    try:
        for step in STEPS[version - 1 :]:
            record = step.record(record)
    except (LookupError, TypeError, AttributeError, ValueError, ZeroDivisionError) as error:
        raise Damage(f"it is not a record of format {version}: {type(error).__name__}: {error}") from None
    return record


def migrated_reader(read: Reader, version: int) -> Reader:
    """Turn a reader of tables as this version stored them into a reader of today's tables."""
    for step in STEPS[version - 1 :]:
        read = partial(step.table, read)
    return read
