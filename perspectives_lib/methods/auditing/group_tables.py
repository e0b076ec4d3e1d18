"""The audit's tables on groups of annotators."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from perspectives_lib.data.annotations import PERSON
from perspectives_lib.methods.auditing.audit_tables import reliability
from perspectives_lib.methods.auditing.audited import MOST_VALUES, Audited
from perspectives_lib.metrics.clustered_means import clustered_means
from perspectives_lib.metrics.coded import Coded
from perspectives_lib.metrics.columns import split_by
from perspectives_lib.metrics.group_tests import group_test, least_p
from perspectives_lib.metrics.kappas import kappas

FEW_PEOPLE, TOO_FEW_PEOPLE = 10, 5
CLUSTER = ["item", "person"]


def grouped(task: Audited, group: str | None, condition: str | None) -> pd.DataFrame | None:
    """The labels that have a `group` and a `condition`. The index is their place in the task.

    These are the only columns that the tables read, so no column of a user's can stand in for one.
    """
    coded, data, notes = task.coded, task.data, task.notes
    person = pd.factorize(data.labels[PERSON])[0] if PERSON in data.labels else coded.annotator
    rows = pd.DataFrame({"item": coded.item, "person": person, "label": coded.label})
    for role, name in {"group": group, "condition": condition}.items():
        rows[role] = data.column(name).astype("str") if name else "all"
        rows[role] = rows[role].astype("category")
        if empty := rows[role].isna().sum():
            notes.append(f"{empty:,} labels have no {name!r}, and are left out of its tables.")
        if rows[role].nunique() > MOST_VALUES:
            notes.append(f"{name!r} has over {MOST_VALUES} values, too many to compare. Bin it.")
            return None
    rows = rows.dropna()
    return rows if len(rows) else None


@dataclass
class Groups:
    """A task's `grouped` labels, by the `attribute` of that name or by condition alone."""

    task: Audited
    rows: pd.DataFrame
    attribute: str

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Rates and means; and with an attribute, agreement and tests."""
        from scipy.sparse import csr_array

        task, members = self.task, self.task.members
        if task.scale != "set" and len(task.coded.classes) == 2:
            members = members.iloc[:, 1:]
        if not members.empty:
            yield "rates", self._means(csr_array(members.to_numpy(float)), list(members))
        if task.is_rated:
            yield "means", self._means(task.coded.vectors(task.level), None).drop(columns="label")
        if not self.attribute:
            return
        if task.has_kappa:
            yield "groups", self._kappas()
        levels = list(dict.fromkeys(["nominal", task.level]))
        within = (
            key | reliability(self._coded(own), levels, task.data.anonymous)
            for key, own in split_by(self.rows, "group")
        )
        yield "within", pd.DataFrame(within)
        if task.is_rated or not members.empty:
            yield "tests", self._tests()

    def _coded(self, rows: pd.DataFrame) -> Coded:
        return self.task.coded.only(rows.index.to_numpy())

    def _means(self, vectors: Any, labels: list[str] | None) -> pd.DataFrame:
        """Each cell's share of some `labels`, label by label; or without them its mean rating."""
        parts = []
        for key, own in split_by(self.rows, ["group", "condition"]):
            values, clusters = vectors[own["label"].to_numpy()], [own[name] for name in CLUSTER]
            place = pd.DataFrame(key | {"label": labels or [""], "labels": len(own)})
            parts.append(place.join(clustered_means(values, clusters, shares=bool(labels))))
        return pd.concat(parts).sort_index(kind="stable")

    def _kappas(self) -> pd.DataFrame:
        parts, names = {}, self.rows["group"].cat.categories
        for key, own in split_by(self.rows, "condition"):
            group = own["group"].cat.codes.to_numpy()
            parts[key["condition"]] = kappas(self._coded(own), group, names, self.task.apart)
        return pd.concat(parts, names=["condition"]).droplevel(1).reset_index()

    def _tests(self) -> pd.DataFrame:
        """Of the mean rating on a scale, of each label's rate among sets, and else of all rates."""
        task, rows = self.task, self._testable()
        if task.scale == "set":
            outcomes = {f" in {name}": own.to_numpy() for name, own in task.members.items()}
        elif task.is_rated:
            outcomes = {" in their means": task.coded.places()}
        else:
            outcomes = {"": np.arange(len(task.coded.classes))}
        tests = []
        for about, values in outcomes.items():
            tests += _tests_of(rows.assign(label=values[rows["label"]]), about)
        return pd.DataFrame(tests).astype({"df": "Int64"})

    def _testable(self) -> pd.DataFrame:
        rows, notes, name = self.rows, self.task.notes, self.attribute
        people = _people(rows)
        if people.min() < FEW_PEOPLE:
            doubt = f" Under {TOO_FEW_PEOPLE}, intervals may be too narrow."
            notes.append(
                f"{name!r} has groups of fewer than {FEW_PEOPLE} people, so its tests show only "
                f"large differences.{doubt if people.min() < TOO_FEW_PEOPLE else ''}"
            )
        alone = people.index[people == 1]
        if not len(alone) or len(people) - len(alone) < 2:
            return rows
        notes.append(f"The tests of {name!r} leave out groups of one person: {', '.join(alone)}.")
        return rows[~rows["group"].isin(alone)]


def _people(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby("group", observed=True)["person"].nunique()


def _tests_of(rows: pd.DataFrame, about: str) -> list[dict[str, Any]]:
    from scipy.stats import chi2_contingency

    tests = []
    for key, own in split_by(rows, "condition"):
        test: dict[str, Any] = group_test(own, ["group"], [], CLUSTER, "score")
        people = _people(own)
        if not test["note"] and people.sum() == own["person"].nunique():  # Each in one group.
            test["p_least"] = min(least_p(people, test["df"]), test["p"])
        if own["label"].dtype != float:
            counts = own.groupby(["group", "label"], observed=True).size().unstack(fill_value=0)
            test["p_chi_square"] = chi2_contingency(counts).pvalue
        tests.append({"test": f"groups differ{about}"} | key | test)
    if len(tests) > 1:
        cells = ["group", "condition"]
        crossed = group_test(rows, cells, cells, CLUSTER, "score")
        tests.append({"test": f"group × condition{about}"} | crossed)
    return tests
