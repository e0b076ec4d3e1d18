"""The settings of each profile, for the studies, `compare` and the estimator alike."""

import hashlib
import json
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from perspectives_lib.data import Annotations
from perspectives_lib.errors import check_choice
from perspectives_lib.models import Architecture, find
from perspectives_lib.models.encoders import ENGLISH, MULTILINGUAL, folder_digest, foreign_language
from perspectives_lib.training.spec import RunSpec

PROFILES = ("paper", "laptop", "smoke")
SHARED = Path(__file__).with_name("profiles.toml")


@cache
def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _values(table: dict[str, Any], scopes: Sequence[str]) -> dict[str, Any]:
    """A table's own values, and over them those of its tables that `scopes` names."""
    values = {name: value for name, value in table.items() if not isinstance(value, dict)}
    for scope in scopes:
        if scope in table:
            values |= _values(table[scope], scopes)
    return values


def settings(profile: str, *scopes: str, study: Path | None = None) -> dict[str, Any]:
    """A profile's values for a model, and for any data set or experiment of a `study`'s file.

    >>> settings("paper", "SepREC")["batch_size"], settings("laptop", "SepREC")["batch_size"]
    (2, 8)
    """
    check_choice("profile", profile, PROFILES)
    values: dict[str, Any] = {}
    for section in ("default", profile):
        for path in filter(None, [SHARED, study]):
            values |= _values(_read(path).get(section, {}), scopes)
    return values


def run_specs(
    architecture: Architecture, annotators: Sequence[str], **fields: Any
) -> list[RunSpec]:
    """The runs that make one model: one, or one for each annotator if they are trained alone."""
    model = architecture.model
    learnt_from = annotators if model.alone else [None]
    return [
        RunSpec(architecture=architecture, annotator=annotator, recipe=model.recipe, **fields)
        for annotator in learnt_from
    ]


def notes(data: Annotations, models: Sequence[str], profile: str, encoder: str | None) -> list[str]:
    """For a report: how the labels are read, and what the profile has chosen for these models."""
    found, usual = data.level_notes(), settings(profile)
    if not encoder and usual["encoder"] == ENGLISH and any(find(m).uses_encoder for m in models):
        why = f"The texts seem to be English, so the encoder is {ENGLISH}."
        if language := foreign_language(data):
            why = (
                f"Texts in another language than English were found, most often {language!r}, so "
                f"the encoder is the multilingual {MULTILINGUAL}."
            )
        found.append(f"{why} --encoder names another.")
    for name in models:
        if settings(profile, name).get("trainable_layers") != usual.get("trainable_layers"):
            found.append(f"{name} trains in the top layer only, even under the {profile} profile.")
    return found


def specs_for(
    architecture: Architecture, data: Annotations, profile: str, **changes: Any
) -> list[RunSpec]:
    """The runs that make one model of a user's data. A change that is None changes nothing."""
    model = architecture.model
    changes = {name: value for name, value in changes.items() if value is not None}
    fields = settings(profile, model.name)
    if "encoder" not in changes and fields["encoder"] == ENGLISH and foreign_language(data):
        fields["encoder"] = MULTILINGUAL
    fields["encoder"] = str(changes.pop("encoder", fields["encoder"]))
    fields["encoder_digest"] = folder_digest(fields["encoder"])
    if model.learns_majority:
        fields["ties"] = "random"
    if also := model.also_reads(data):
        fields["also_read"] = hashlib.sha256(json.dumps(also).encode()).hexdigest()[:16]
    annotators = (data.where(split="train") if "split" in data.items else data).annotators
    fields |= {"dataset": "own", "checksum": data.checksum, "text_pairs": len(data.text) > 1}
    return run_specs(architecture, annotators, **fields | changes)
