"""Each table and figure of both papers, and how far this project reproduces it."""

import pandas as pd

from computed.pages import ADDRESSES
from perspectives_lib.book.sentences import Prose, listed, trained
from perspectives_lib.studies import Study, Table, web
from perspectives_lib.studies.exhibit import all_exhibits
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.table import NOT_RUN, in_order, seed_count

PAPERS = {"spectrum": "Heinisch et al. 2023", "bias": "Thorn Jakobsen et al. 2022"}
# How many figures and tables each paper has.
COUNTS = {"spectrum": {"Figure": 1, "Table": 8}, "bias": {"Figure": 10, "Table": 15}}
GUIDELINES = ("bias/table6", "bias/fig8", "bias/fig9")

RECOMPUTED, ESTIMATED, DESCRIBED = "recomputed", "estimated", "described"
RERUN = {"paper": "rerun with all layers", "laptop": "rerun with the top layer"}
PARTLY = "partly rerun"
STATUSES = (RECOMPUTED, *RERUN.values(), PARTLY, ESTIMATED, DESCRIBED, NOT_RUN)
# The exhibits that need no training, and yet do not simply follow from the released labels.
SPECIAL = {
    "spectrum/fig1": (DESCRIBED, "A diagram, drawn anew."),
    "bias/fig1": (DESCRIBED, "A diagram, drawn anew."),
    "bias/table1": (DESCRIBED, "It quotes other studies' figures."),
    "bias/guidelines": (DESCRIBED, "A guideline, put in our words."),
    "bias/table2": (ESTIMATED, "The labels carry no annotator ids."),
    "bias/fig10": (ESTIMATED, "The labels carry no annotator ids."),
    **{
        f"bias/table{n}": (RECOMPUTED, "The labels, without their sentences.") for n in range(7, 12)
    },
}


def _status_of_runs(table: Table) -> tuple[str, str]:
    """The strongest profile that has every cell, then what each has and why the rest is missing."""
    wanted = table.frame[table.frame["n"].notna()].drop_duplicates(["row", "column"])
    done = dict(in_order(trained(table.frame)))
    whole = [profile for profile in RERUN if len(done.get(profile, ())) == len(wanted)]
    details = [
        f"{PROFILE_NAMES[profile].capitalize()}: {len(own)} of {len(wanted)} cells, "
        f"{seed_count(own)}."
        for profile, own in done.items()
    ]
    if not done and table.exhibit.needs_ukp:
        details.append("It needs sentences that their owners hand out on request.")
    elif "paper" not in whole:
        estimate = "" if table.exhibit.needs_ukp else ", which is estimated below"
        details.append(f"The rest needs computing time{estimate}.")
    status = RERUN[whole[0]] if whole else PARTLY if done else NOT_RUN
    return status, " ".join(details)


def coverage(study: Study) -> pd.DataFrame:
    """One row an exhibit: its `paper`, `exhibit`, `name` in this project, `status` and `detail`."""
    rows = []
    for paper, counts in COUNTS.items():
        for kind, count in counts.items():
            for number in range(1, count + 1):
                name = f"{paper}/{'fig' if kind == 'Figure' else 'table'}{number}"
                name = "bias/guidelines" if name in GUIDELINES else name
                if all_exhibits()[name].runs:
                    status, detail = _status_of_runs(study.table(name))
                else:
                    status, detail = SPECIAL.get(name, (RECOMPUTED, "From the released labels."))
                rows.append((PAPERS[paper], f"{kind} {number}", name, status, detail))
    return pd.DataFrame(rows, columns=["paper", "exhibit", "name", "status", "detail"])


def as_table(covered: pd.DataFrame) -> web.Html:
    """The coverage, with each exhibit linked to its page."""
    wide = covered.set_index(["paper", "exhibit"])
    links = {(index, None): ADDRESSES[name] for index, name in wide["name"].items()}
    title = "Every table and figure of both papers"
    return web.table(wide[["status", "detail"]], title, links=links, prose=True)


def summary(covered: pd.DataFrame) -> Prose:
    """How many exhibits have each status."""
    counts = covered["status"].value_counts().reindex(STATUSES).dropna()
    parts = listed(f"{count:.0f} {status}" for status, count in counts.items())
    return Prose(f"The two papers have {len(covered)} tables and figures: {parts}.")
