"""Each table and figure of both papers, and how far this project reproduces it."""

import pandas as pd

from computed.pages import ADDRESSES
from perspectives_lib.studies import Study
from perspectives_lib.studies.study import all_exhibits
from perspectives_lib.tables import NOT_RUN, PROFILE_NAMES, Table, seed_count
from perspectives_lib.web import Block, Html, to_html

PAPERS = {"spectrum": "Heinisch et al. 2023", "bias": "Thorn Jakobsen et al. 2022"}
# How many figures and tables each paper has.
COUNTS = {"spectrum": {"Figure": 1, "Table": 8}, "bias": {"Figure": 10, "Table": 15}}
GUIDELINES = ("bias/table6", "bias/fig8", "bias/fig9")

RECOMPUTED, ESTIMATED, DESCRIBED = "recomputed", "estimated", "described"
RERUN = {"paper": "rerun with all layers", "laptop": "rerun with the top layer"}
PARTLY = "partly rerun"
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
    trained = table.frame[table.frame["n"].fillna(0) > 0]
    done = dict(list(trained.groupby("profile"))[::-1])
    needs_ukp = all_exhibits()[table.name].needs_ukp
    whole = [profile for profile in RERUN if len(done.get(profile, ())) == len(wanted)]
    details = [
        f"{PROFILE_NAMES[profile].capitalize()}: {len(own)} of {len(wanted)} cells, "
        f"{seed_count(own)}."
        for profile, own in done.items()
    ]
    if not done and needs_ukp:
        details.append("It needs sentences that their owners hand out on request.")
    elif "paper" not in whole:
        estimate = "" if needs_ukp else ", which is estimated below"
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
                if name not in SPECIAL and all_exhibits()[name].experiments:
                    status, detail = _status_of_runs(study.table(name))
                else:
                    status, detail = SPECIAL.get(name, (RECOMPUTED, "From the released labels."))
                rows.append((PAPERS[paper], f"{kind} {number}", name, status, detail))
    return pd.DataFrame(rows, columns=["paper", "exhibit", "name", "status", "detail"])


def as_table(covered: pd.DataFrame) -> Html:
    """The coverage, with each exhibit linked to its page."""
    wide = covered.set_index(["paper", "exhibit"])
    links = {(index, None): ADDRESSES[name] for index, name in wide["name"].items()}
    title = "Every table and figure of both papers"
    return to_html([Block(wide[["status", "detail"]])], title, links=links, prose=True)
