"""Which page of the book shows what."""

from perspectives_lib.studies.verdicts import Verdicts, anchor
from perspectives_lib.web import Html

# Each notebook, and the exhibits on it that the front page or the coverage table points to.
_NOTEBOOKS = {
    "spectrum_architectures": "fig1",
    "spectrum_data": "table1 table2",
    **{f"spectrum_table{number}": f"table{number}" for number in range(3, 9)},
    "spectrum_annotator_use": "kappa",
    "bias_design": "fig1 table1 table2 guidelines",
    "bias_rates": "fig2 fig3",
    "bias_tests": "table3",
    "bias_agreement": "fig4 fig5",
    "bias_examples": "table7 table8 table9 table10 table11",
    "bias_pilot": "fig10 table12 table14",
    "bias_firmness": "firmness",
    "bias_cross_topic": "fig6 table4 table13 table15",
    "bias_whole_corpus": "fig7 table5",
}
# From the front page, for a name such as "spectrum/table3".
ADDRESSES = {
    f"{notebook.split('_')[0]}/{exhibit}": f"notebooks/{notebook}.html"
    for notebook, exhibits in _NOTEBOOKS.items()
    for exhibit in exhibits.split()
}


def linked(claims: Verdicts) -> Html:
    """A study's verdicts, each of which links to its line on the page with the evidence."""
    study, links = claims.name.partition("/")[0], {}
    for _, claim in claims.frame.iterrows():
        page = ADDRESSES[f"{study}/{claim['see']}"]
        links[(claim["row"], claim["column"]), "verdict"] = f"{page}#{anchor(claim)}"
    return claims.to_html(links=links)
