"""The `Annotations` table, and the data sets that become one."""

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.annotator_bias import load_mturk, load_prolific
from perspectives_lib.data.argument_quality import load_concreteness, load_valnov
from perspectives_lib.data.demo import load_demo
from perspectives_lib.data.reading import read_annotations
from perspectives_lib.data.splitting import with_split
from perspectives_lib.data.ukp import load_ukp

__all__ = [
    "Annotations",
    "load_concreteness",
    "load_demo",
    "load_mturk",
    "load_prolific",
    "load_ukp",
    "load_valnov",
    "read_annotations",
    "with_split",
]
