"""Tables and text as LaTeX. A table needs the booktabs package, and nothing else."""

import re

import pandas as pd

GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon η eta θ theta κ kappa λ lambda μ mu π pi ρ rho "
    "σ sigma τ tau φ phi χ chi ω omega Δ Delta Σ Sigma"
)
SIGNS = (
    "± pm ≤ leq ≥ geq ≈ approx ≠ neq × times · cdot ∞ infty → rightarrow ← leftarrow ↑ uparrow "
    "↓ downarrow ▲ bigtriangleup ▼ bigtriangledown ● bullet ○ circ ✓ surd ✗ times"
)
SYMBOLS = {sign: rf"$\{name}$" for sign, name in re.findall(r"(\S) (\w+)", f"{GREEK} {SIGNS}")}
SPECIAL = {sign: rf"\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as arguments of the line break before them.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "²": "$^2$",
    "₁": "$_1$",
}
NUMBER = r"[-+−]?\.?\d[\d,.e-]*%?"


def escape(text: object) -> str:
    r"""LaTeX that prints `text` as it is. Scripts such as Cyrillic are left for XeLaTeX to set.

    >>> print(escape("κ ≤ 50%_a&b"))
    $\kappa$ $\leq$ 50\%\_a\&b
    """
    one_line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(text))
    with_minus_signs = re.sub(r"(?<![\w-])-(?=\.?\d)", "−", one_line)
    escaped = with_minus_signs.translate(str.maketrans(SYMBOLS | SPECIAL))
    return re.sub("-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.


def to_latex(table: pd.DataFrame, *, index: bool = True) -> str:
    """A booktabs `tabular` in which all text is escaped. Round numbers first."""
    cells = table.astype(object).where(table.notna(), "").astype(str)
    has_numbers = [column.str.fullmatch(f"({NUMBER})?").all() for _, column in cells.items()]
    alignment = "".join("r" if found else "l" for found in has_numbers)
    styler = cells.style.format(escape).format_index(escape).format_index(escape, axis="columns")
    if index:
        alignment = "l" * table.index.nlevels + alignment
    else:
        styler = styler.hide()
    return styler.to_latex(
        column_format=alignment, hrules=True, multirow_align="naive", multicol_align="c"
    )
