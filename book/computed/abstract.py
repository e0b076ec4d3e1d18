"""The abstract of the front page and the README, written for the recorded runs."""

from inspect import cleandoc

from perspectives_lib.studies.page import Page, both

GAIN = "ShareREC minus Majority"


def abstract(page: Page) -> str:
    """At most 200 words, without brackets."""
    f1, lead, theirs = (
        page.table(f"spectrum/{name}", "paper") for name in ("table3", "lead", "their-code")
    )
    return cleandoc(f"""
        We reran two papers on annotator disagreement, with their data and our own code.

        Heinisch et al. report that ShareREC, a model that is told who is labelling, beats a
        majority-label baseline by {both(lead, GAIN, "paper", ".0f")} points of F1 on two English
        tasks. **ShareREC's score holds, but its large lead does not.** Our ShareREC scores
        {both(f1, "ShareREC", form=".0f")}, close to the paper's. Our baseline scores
        {both(f1, "Majority", form=".0f")}, far above the published
        {both(f1, "Majority", "paper", ".0f")}. Over the paper's ten seeds, the leads are
        {both(lead, GAIN)} points, and only the second is beyond chance.

        The likely cause is two lines in the released code that handicap the baseline. Run outside
        this project, at the batch size that we infer, that code scores
        {both(theirs, "Their code", form=".0f")}, about as published. So does our baseline with
        those lines copied in. ShareREC itself hardly uses who is labelling.

        Thorn Jakobsen et al. report that the gap between groups of annotators depends on the
        guideline. **That holds, but narrowly, and not by every test.** As they note, one group
        stands out: male conservatives accept more sentences as arguments under three of four
        guidelines. Their model experiments need sentences that we lack, and remain untested.
    """)


def conditions(page: Page) -> dict[str, bool]:
    """What the abstract's words rest on."""
    f1, lead, theirs, permuted = (
        page.table(f"spectrum/{name}", "paper").only(columns="Validity|Novelty")
        for name in ("table3", "lead", "their-code", "permuted")
    )
    shared, majority = f1.only(rows="ShareREC"), f1.only(rows="Majority")
    gaps, off = theirs.only(rows="minus"), shared.values() - shared.values("paper")
    return {
        "ShareREC is close to the paper's": off.abs().max() <= 3,
        "Majority is far above it": (majority.values() - majority.values("paper")).min() > 10,
        "both leads rest on ten seeds": (lead.values("n") == 10).all(),
        "both English leads are positive": lead.values().min() > 0,
        "only Novelty's is clear": list(lead.values("low") > 0) == [False, True],
        "our copy agrees with their code": gaps.values("low").max() < 0 < gaps.values("high").min(),
        "ShareREC ignores the annotator": permuted.only(rows="ShareREC").values().max() < 0.5,
    }
