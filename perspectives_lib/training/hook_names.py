"""Which hooks may be called. Results get passed around, so a stored file cannot choose any code."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from perspectives_lib.errors import InputError

HOOK_FIELDS = ("loss", "batching", "head_init", "decoder", "finish")
_OWN_BY_MODULE = {
    "training.examples": "shuffled one_annotator_a_batch",
    "training.loss": "annotator_mean",
    "training.record": "argmax",
    "studies.bias.batches": "one_topic_a_batch",
    "studies.spectrum.ablations": "across_tasks",
    "studies.spectrum.hooks": (
        "first_example_only wide_heads activated_logits divided_by_weights blind bias_only "
        "item_mean adapt_to_held_out"
    ),
}
# Whole names: a prefix would also admit whatever a module imports, as in "files:os.system".
OWN_HOOKS = frozenset(
    f"perspectives_lib.{module}:{name}"
    for module, names in _OWN_BY_MODULE.items()
    for name in names.split()
)
_named_by_the_program: set[str] = set()


class StoredName(str):
    """A hook's name as a file gave it. It stays marked in every copy of its spec."""


def note_named(path: str) -> None:
    """Remember a hook that the running program has put in a spec."""
    if not isinstance(path, StoredName):
        _named_by_the_program.add(path)


def resolve(field: str, path: str) -> Callable[..., Any]:
    """Import a hook, unless only a stored file asks for it."""
    if isinstance(path, StoredName) and path not in OWN_HOOKS | _named_by_the_program:
        raise InputError(
            f"A stored run names the {field} hook {path!r}, which is not part of perspectives, so "
            f"it is not run. If you trust it, first make a RunSpec with {field}={path!r}."
        )
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The {field} hook {path!r} cannot be imported: {error}.") from None
