# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tables 7 to 11: easy and hard sentences

# %% mystnb={"code_prompt_show": "Show the parameters"} tags=["parameters", "hide-input"]
profile = "all"  # paper, laptop, smoke, or all: each of the first two that has runs
seeds = 10  # how many of the ten seeds
train = False  # whether to train the missing runs first
results_dir = None  # the run store; by default the project's results/
ukp = None  # a folder with your copy of the UKP corpus

# %% tags=["remove-input"]
import pandas as pd
from IPython.display import display

from perspectives_lib.studies.bias.grid import sentences
from perspectives_lib.studies.exhibit import cells
from perspectives_lib.studies.page import Page

page = Page(globals())
page.keep_place()

# %% [markdown]
# ## Easy
#
# The released files hold no text, so sentences go by their `Input.ID` here. Set `ukp` to
# [your copy of the corpus](../guide/ukp.md) to see them. The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).
#
# On these six, all sixteen annotators agree whether there is an argument. Our cells give each guideline's most
# frequent label, and the group that took the other stance.

# %%
from perspectives_lib.data import load_prolific


def quoted(item):
    return {"sentence": sentences(page.study)[item]} if ukp else {}


def usual_answers():
    labels, results = load_prolific(), []
    for item in ("10", "317", "387", "420", "427", "458"):
        for guideline, rows in labels.where(item=item).labels.groupby("guideline"):
            usual = rows["answer"].mode()[0]
            others = " and ".join(rows.loc[rows["answer"] != usual, "group"].astype(str))
            cell = {"row": f"sentence {item}", "column": guideline, "ours": usual}
            results.append(cell | {"note": f"not {others}" if others else None} | quoted(item))
    return pd.DataFrame(results)


easy = page.exhibit("bias/table7", "Table 7: sentences that all agree on", usual_answers)
easy

# %% [markdown]
# The paper's footnotes name one dissenter for each of four cells: MC in sentence 317 under G3, FL in 387 and MC
# in 427 under G2, and FC in 458 under G3. The data agree, and hold three more: MC in 317 under G2, MC in 387 under
# G3, and ML in 458 under G2.
#
# ## Hard
#
# These tables give all sixteen labels of a sentence.


# %%
def all_answers(number, item):
    def compute():
        rows = load_prolific().where(item=item).labels
        answers = rows.pivot(index="guideline", columns="group", values="answer")
        return cells(answers).assign(item=item, **quoted(item))

    title = f"Table {number}: the labels of sentence {item}"
    return page.exhibit(f"bias/table{number}", title, compute)


hard = [all_answers(*pair) for pair in {8: "509", 9: "81", 10: "401", 11: "511"}.items()]
display(*hard)

# %% tags=["remove-input"]
page.rests_on(
    {
        "only one printed label differs": len(easy.differences()) == 1
        and all(table.differences().empty for table in hard)
    }
)
page.summarise(f"""
    **The paper's ten example sentences have the labels that it prints, but for one stance.** All
    {sum(len(table.frame) for table in hard)} labels of Tables 8 to 11 match. In Table 7, under G2, sentence 317 is
    Accept / Pro for three of the four groups, where the paper has Accept / Con.
""")

# %% [markdown]
# ## Conclusion
#
# The examples are true to the data. The easy ones are rare: only seven of the 600 sentences are unanimous, and
# the paper shows six of them.
