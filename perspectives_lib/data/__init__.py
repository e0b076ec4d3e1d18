"""The `Annotations` table, and the data sets that become one."""

from perspectives_lib.data.annotations import Annotations
from perspectives_lib.data.datasets.annotator_bias import load_mturk, load_prolific, load_ukp
from perspectives_lib.data.datasets.argument_quality import load_concreteness, load_valnov
from perspectives_lib.data.datasets.demo import load_demo
from perspectives_lib.data.datasets.outside import (
    load_convabuse,
    load_hs_brexit,
    load_kern,
    load_paraphrase,
    load_popquorn,
    load_roettger,
    load_varierr,
)
from perspectives_lib.data.reading import read_annotations
from perspectives_lib.data.splitting import with_split

__all__ = [
    "Annotations",
    "load_concreteness",
    "load_convabuse",
    "load_demo",
    "load_hs_brexit",
    "load_kern",
    "load_mturk",
    "load_paraphrase",
    "load_popquorn",
    "load_prolific",
    "load_roettger",
    "load_ukp",
    "load_valnov",
    "load_varierr",
    "read_annotations",
    "with_split",
]
