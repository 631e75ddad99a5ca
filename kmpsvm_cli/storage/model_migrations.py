"""Bringing a model file of any earlier version up to the current one, a version at a time."""

from typing import Any

FORMAT_VERSION = 4
Document = dict[str, Any]


def _from_version_1(document: Document) -> Document:
    """Version 1 held only kmp-compact's classifiers, whose widths are in their factors."""
    return document | {"kernel": {"name": "gaussian", "gamma": 1.0}}


def _from_version_2(document: Document) -> Document:
    """Only kmp-compact's classifiers had no chain. The defaults of the other new fields mean that they are unknown."""
    return document | {"probabilities": bool(document.get("classes")) and not document.get("chain")}


def _from_version_3(document: Document) -> Document:
    """Version 3 kept no step or units, so later files are not checked against any. Its windows had the basic family."""
    return document | {"stated": {}}


_STEPS = {1: _from_version_1, 2: _from_version_2, 3: _from_version_3}


def migrate_model(document: Document) -> Document:
    for version, step in _STEPS.items():
        if document["format_version"] == version:
            document = step(document) | {"format_version": version + 1}
    return document
