"""The abstract of the front page and the README, in plain words, from the runs at hand."""

from dataclasses import dataclass

import pandas as pd

from computed.pages import ADDRESSES, evidence_pages
from perspectives_lib.book.conclusions import bearing, by_task, use_of_the_id
from perspectives_lib.book.sentences import CLOSE, Prose, listed, trained
from perspectives_lib.studies import Study, Table
from perspectives_lib.studies.claims_table import ClaimsTable, anchor, verdict_text
from perspectives_lib.studies.options import PROFILE_NAMES
from perspectives_lib.studies.spectrum.claims import LEAD, VALNOV
from perspectives_lib.studies.table import MOST_SEEDS_PRINTED, seed_count
from perspectives_lib.studies.verdicts import INCONCLUSIVE, NOT_REPRODUCED, VERDICTS, strongest


def _best_cells(table: Table, row: str, tasks: tuple[str, ...] = VALNOV) -> pd.DataFrame:
    """A row's cells on some tasks, each from the strongest runs. Empty if there are none."""
    cells = strongest(table.frame)
    return trained(cells[(cells["row"] == row) & cells["column"].isin(tasks)])


def _numbers(values: pd.Series) -> str:
    return listed(f"{value:z.1f}" for value in values)


def _basis(cells: pd.DataFrame) -> str:
    profiles = " and ".join(cells["profile"].map(PROFILE_NAMES).unique())
    return f"{profiles}, {seed_count(cells)}"


def _relation(cells: pd.DataFrame) -> str:
    """How some scores of ours stand to the published ones."""
    above = cells["ours"] - cells["paper"].astype(float)
    if (above.abs() <= CLOSE).all():
        return "close to"
    if (above > CLOSE).all():
        return "above"
    return "below" if (above < -CLOSE).all() else "in part far from"


def _scores(model: str, cells: pd.DataFrame) -> str:
    if cells.empty:
        return f"**{model} has not been run.**"
    return (
        f"**Our {model} scores {_relation(cells)} the paper's:** {_numbers(cells['ours'])}, "
        f"against {_numbers(cells['paper'])} ({_basis(cells)})."
    )


def _with_intervals(gaps: pd.DataFrame) -> str:
    return listed(
        f"{gap.ours:+z.1f}" + f" [{gap.low:z.1f}, {gap.high:z.1f}]" * pd.notna(gap.low)
        for gap in gaps.itertuples()
    )


def _each_seed(cell: pd.Series) -> str:
    if cell["n"] == 1:
        return ""
    if cell["n"] > MOST_SEEDS_PRINTED:
        lowest, highest = min(cell["seeds"]), max(cell["seeds"])
        return f" On the first task, single seeds run from {lowest:.1f} to {highest:.1f}."
    return f" The first is the mean of {_numbers(cell['seeds'])}."


@dataclass(frozen=True)
class Findings:
    """Writes the abstract. If `linked`, its verdicts point to their evidence in the book."""

    study: Study
    spectrum: ClaimsTable
    bias: ClaimsTable
    linked: bool

    def _link(self, text: str, address: str) -> str:
        return f'<a href="{address}">{text}</a>' if self.linked else text

    def _verdict(self, claims: ClaimsTable, cells: pd.DataFrame) -> str:
        """One verdict for some lines of the claims, or one for each if they differ."""
        pages, lines = evidence_pages(claims), [cell for _, cell in cells.iterrows()]
        words = [self._link(verdict_text(c), f"{pages[c['see']]}#{anchor(c)}") for c in lines]
        if len(set(map(verdict_text, lines))) == 1:
            return words[0]
        return listed(f"{word} on {c['column']}" for word, c in zip(words, lines, strict=True))

    def lead(self, subject: str, tasks: tuple[str, ...], claim: str = LEAD) -> str:
        """ShareREC's lead on some tasks: over Majority, unless the claim names another model."""
        claims = self.spectrum.frame
        cells = claims[(claims["row"] == claim) & claims["column"].isin(tasks)]
        text = f"**{subject}: {self._verdict(self.spectrum, cells)}.** "
        if cells["ours"].isna().any():
            return text + "The two models have no runs that can be paired."
        text += (
            f"We find {_with_intervals(cells)} points ({_basis(cells)}), and the paper "
            f"{_numbers(cells['paper'])}."
        )
        if "seeds" not in cells:  # An aggregate from before these were kept.
            return text
        ahead = cells["seeds"].explode() > 0
        unit = "seed–task pairs" if len(tasks) > 1 else "seeds"
        text += f" ShareREC is ahead in {ahead.sum()} of {len(ahead)} {unit}"
        unsettled = cells["verdict"].isin([NOT_REPRODUCED, INCONCLUSIVE]).all()
        return text + (", so a small lead may be real." if unsettled and ahead.all() else ".")

    def _outcome(self, gaps: pd.DataFrame) -> str:
        """What some gaps to the published scores do to our explanation."""
        outcome = self._link(bearing(gaps), ADDRESSES["spectrum/explanation"])
        return outcome + " (indicative)" * bool((gaps["profile"] != "paper").any())

    def _result(self, gaps: pd.DataFrame) -> str:
        """The outcome and the gaps behind it, without a closing full stop."""
        return (
            f"**The result {self._outcome(gaps)}.** Our scores differ from the paper's by "
            f"{_with_intervals(gaps)} ({_basis(gaps)})"
        )

    def departures(self, explanation: Table) -> str:
        """Majority as the released code trains and decodes it, at both batch sizes."""
        where = self._link("departs from their paper", ADDRESSES["spectrum/released"])
        text = f"The authors' code {where} in two places that affect Majority and not ShareREC."
        at_8 = _best_cells(explanation, "Majority, as released")
        at_2 = _best_cells(explanation, "Majority, as released at batch 2")
        if at_8.empty:
            return f"{text} What they do to it has not been run."
        scores = _best_cells(self.study.table("spectrum/batch-size"), "Majority, batch 8")
        text += (
            f" They may explain its published scores, so we copy both. {self._result(at_8)}. "
            f"Majority now scores {_numbers(scores['ours'])}.{_each_seed(scores.iloc[0])} "
            "This assumes batches of 8 examples, which we infer."
        )
        if at_2.empty:
            return text
        return f"{text} The code's default is 2, so we try that too. {self._result(at_2)}."

    def further_test(self, table: Table, model: str, opening: str) -> str:
        """Whether the released code's departures also explain another model's published scores."""
        released, described = (
            _best_cells(table, f"{model}, as {way}") for way in ("released", "described")
        )
        if released.empty:
            return f"{opening} That has not been run."
        text = f"{opening} {self._result(released)}"
        if described.empty:
            return f"{text}."
        return (
            f"{text}, and by {_with_intervals(described)} if we follow the text "
            f"({_basis(described)})."
        )

    def sep_rec(self, table3: Table) -> str:
        """SepREC with all layers, however few its seeds: its scores, and its predictions' κ."""
        agreement = self.study.table("spectrum/kappa")
        scores = _best_cells(table3.only(profile="paper"), "SepREC")
        kappa = _best_cells(agreement.only(profile="paper"), "SepREC", ("Novelty",))
        if scores.empty or kappa.empty:
            return "**SepREC, with a text encoder for each person, has no run with all layers.**"
        agree = self._link("agree", ADDRESSES["spectrum/kappa"])
        return (
            f"{_scores('SepREC', scores)} It has a text encoder for each person. On the second "
            f"task, its predictions for them {agree} at κ = {kappa['ours'].item():z.2f}, against "
            f"the paper's {kappa['paper'].item():.2f} (0 is chance, and 1 is full agreement)."
        )

    def annotator_use(self) -> str:
        """What ShareREC loses when it is told the wrong annotator."""
        table = self.study.table("spectrum/permuted")
        lost = _best_cells(table, "ShareREC", ("Concreteness", *VALNOV))
        if lost.empty:
            return "**Whether ShareREC uses who is labelling has not been tested.**"
        told = self._link("Told the wrong person", ADDRESSES["spectrum/kappa"])
        return (
            f"**ShareREC {use_of_the_id(lost)} who is labelling.** {told}, it loses at most "
            f"{max(lost['ours'].max(), 0):.2f} points on any task ({_basis(lost)})."
        )

    def first_paper(self) -> list[str]:
        """The findings on Heinisch et al. 2023."""
        table3 = self.study.table("spectrum/table3")
        explanation = self.study.table("spectrum/explanation")
        return [
            _scores("ShareREC", _best_cells(table3, "ShareREC")),
            self.lead("Its large lead over Majority", VALNOV),
            _scores("Majority", _best_cells(table3, "Majority")),
            self.departures(explanation),
            self.further_test(
                explanation,
                "PerAnnotator",
                "To test that explanation, we copy both into *PerAnnotator*, a model for each "
                "person, which the same code trains.",
            ),
            self.lead("ShareREC's lead over PerAnnotator", VALNOV, "ShareREC beats PerAnnotator"),
            self.further_test(
                explanation,
                "SepHeads",
                "The code gives *SepHeads*, a model with an output for each person, unusually "
                "large starting weights. We copy them, as they may explain its published scores.",
            ),
            self.sep_rec(table3),
            self.lead("ShareREC's lead over Majority on a third, German task", ("Concreteness",)),
            self.annotator_use(),
        ]

    def second_paper(self) -> list[str]:
        """The findings on Thorn Jakobsen et al. 2022. All but the last follow from fixed labels."""
        claims = self.bias.frame
        on_models = claims[claims["column"] == "F1"]
        gaps = 100 * self.study.table("bias/mc").matrix().iloc[:, 0]
        same = self.study.table("bias/table3").frame.eval("level == paper")
        ladder = self.study.table("bias/ladder").matrix()
        original, binary = ladder["original labels"].tolist(), ladder["yes/no labels"].tolist()
        published, _, clustered, bh, holm = original
        checks = self._link("Stricter checks", ADDRESSES["bias/firmness"])
        return [
            f"**The main claim: {self._verdict(self.bias, claims[:1])}.** It rests on one group. "
            f"Male conservatives accept {gaps[1:].min():.0f} to {gaps[1:].max():.0f} more "
            f"sentences in a hundred than the others under three guidelines, and {gaps['G1']:.0f} "
            "more under the fourth. Over all four, the other groups do not clearly differ.",
            f"**The paper's tests recompute ({same.sum()} of {len(same)}), and {published} are "
            f"significant.** {checks} keep fewer: {clustered} once we allow that each person gave "
            f"several labels. Correcting for many tests then keeps {binary[3]} by Benjamini and "
            f"Hochberg's method on yes/no labels ({bh} on the original labels), and {holm} by "
            "Holm's.",
            f"**The claims about trained models: {tally(on_models)}.** Testing them needs "
            "sentences that their owners hand out on request.",
        ]


def tally(claims: pd.DataFrame) -> str:
    """How many lines have each verdict, and how many of those are indicative."""
    parts = []
    for verdict in VERDICTS:
        own = claims[claims["verdict"] == verdict]
        if len(own):
            weak = own["indicative"].sum()
            parts.append(f"{len(own)} {verdict}" + f" ({weak} indicative)" * bool(weak))
    return listed(parts)


def encoders(study: Study) -> Prose:
    """The pretrained encoder behind each task's runs in Table 3."""
    cells = trained(study.table("spectrum/table3").frame)
    if cells.empty:
        return Prose("No model has been trained yet.")
    cells = cells.drop_duplicates(["encoder", "column"])
    used = by_task("`" + cells["encoder"] + "`", cells["column"])
    return Prose(f"Our models start from {used}.")


def abstract(study: Study, spectrum: ClaimsTable, bias: ClaimsTable, *, linked: bool) -> Prose:
    """What held and what did not, for someone who knows neither paper."""
    findings = Findings(study, spectrum, bias, linked)
    paragraphs = [
        "**Can a model learn each annotator's view?** Heinisch et al. 2023 report that *ShareREC*, "
        "a model that is told who is labelling, beats *Majority*, which learns only the most "
        "common label, by up to 43%. Scores are F1, from 0 to 100, and a pair of numbers is for "
        "their two English tasks. We repeat most runs with several random seeds. We train all "
        "layers of the model, as they do, or only the top layer, which makes a verdict "
        "*indicative*. Brackets hold 95% intervals. A *borderline* verdict would change if its "
        "interval moved slightly.",
        "\n".join(f"- {finding}" for finding in findings.first_paper()),
        "**Do groups of people label differently?** Thorn Jakobsen et al. 2022 had women and men, "
        "liberal and conservative, mark which sentences are arguments. They report that the gap "
        "between groups depends on the guideline that people are given.",
        "\n".join(f"- {finding}" for finding in findings.second_paper()),
    ]
    return Prose("\n\n".join(paragraphs))
