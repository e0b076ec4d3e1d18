"""The flags that say how to read annotations. Every command that reads them takes them all."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from perspectives_lib.cli.flags import listed
from perspectives_lib.data import Annotations, load_demo, read_annotations

Name = str | None
Names = list[str] | None
Annotator = Annotated[Name, Option(help="The column that says who gave the label.")]
Text = Annotated[Names, Option(help="The column with the text. Repeat it if a text has parts.")]
Encoding = Annotated[Name, Option(help="A text file's encoding, such as cp1250, if it is misread.")]
Sheet = Annotated[Name, Option(help="Which sheet of an Excel workbook to read.")]


@dataclass(kw_only=True)
class Reader:
    """The files, and the arguments of `read_annotations`."""

    files: Annotated[
        list[Path] | None,
        Argument(help="Your files, a folder or a zip. Without any, a synthetic demo is used."),
    ] = None
    item: Annotated[
        Names, Option(help="The column with the item's id. Repeat it if the id has parts.")
    ] = None
    annotator: Annotator = None
    label: Annotated[
        Names, Option(help="The column with the label. Repeat it for several tasks.")
    ] = None
    text: Text = None
    task: Annotated[Name, Option(help="The column that names each row's task.")] = None
    split: Annotated[Name, Option(help="The column that says train, dev or test.")] = None
    wide: Annotated[
        Names, Option(help="If each annotator has a column: those, or the title that they share.")
    ] = None
    group: Annotated[
        Names, Option(help="A column that puts annotators in groups, such as age. Repeatable.")
    ] = None
    condition: Annotated[
        Name, Option(help="A column that says how the label was collected, such as the guideline.")
    ] = None
    attributes: Annotated[
        Path | None, Option(help="A second table, with one row of attributes for each annotator.")
    ] = None
    classes: Annotated[Name, Option(help="The labels, lowest first, with commas between.")] = None
    missing: Annotated[
        Names, Option(help="A value that stands for no label or group, such as -99. Repeatable.")
    ] = None
    on_conflict: Annotated[
        str,
        Option(help="If someone gives an item two different labels: error, first, last or drop."),
    ] = "error"
    similar_ids: Annotated[
        str, Option(help="If two ids are as alike as Ann1 and ann1: error, merge or keep.")
    ] = "error"
    encoding: Encoding = None
    sheet: Sheet = None
    one_hot: Annotated[
        Names, Option(help="If each label has a column of 0 and 1: their prefix, or FIRST..LAST.")
    ] = None
    counts: Annotated[
        Names, Option(help="If each label has a column of votes: those columns, with commas.")
    ] = None
    item_columns: Annotated[
        Names, Option(help="If each item has a column: those, FIRST..LAST, or their one title.")
    ] = None
    numbered: Annotated[
        Name, Option(help="What the numbered columns of an MTurk batch are: items or questions.")
    ] = None
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data. Columns are called 1, 2, 3.")
    ] = False
    exact_labels: Annotated[
        bool,
        Option("--exact-labels", help="Take labels as written, such as 1.10 or NA."),
    ] = False
    file_is_annotator: Annotated[
        bool, Option("--file-is-annotator", help="Each file is one person's, and named for them.")
    ] = False
    anonymous: Annotated[bool, Option("--anonymous", help="It is unknown who gave each label.")] = (
        False
    )

    def read(self, level: str | None = None) -> Annotations:
        """The annotations in the files, or the synthetic demo corpus."""
        options: dict[str, Any] = asdict(self) | {"classes": listed(self.classes)}
        files = options.pop("files")
        return read_annotations(files, level=level, **options) if files else load_demo()
