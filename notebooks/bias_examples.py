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
from IPython.display import display

from perspectives_lib.studies.page import Page

page = Page(globals())

# %% tags=["remove-input"]
easy, hard = (
    page.table("bias/table7"),
    [page.table(f"bias/table{number}") for number in (8, 9, 10, 11)],
)
page.rests_on(
    {
        "only one printed label differs": len(easy.differences()) == 1
        and all(table.differences().empty for table in hard)
    }
)
page.say(f"""
    **The paper's ten example sentences have the labels that it prints, but for one stance.** All
    {sum(len(table.frame) for table in hard)} labels of Tables 8 to 11 match. In Table 7, under G2, sentence 317 is
    Accept / Pro for three of the four groups, where the paper has Accept / Con.
""")

# %% [markdown]
# ## Easy
#
# The released files hold no text, so sentences go by their `Input.ID` here. Set `ukp` to
# [your copy of the corpus](../guide/ukp.md) to see them. The paper's groups are female and male liberals (*FL*, *ML*) and conservatives (*FC*, *MC*). Its
# [guidelines](bias_design.ipynb) ask for an opinion (*G1*), a claim (*G2*), a reason (*G3*) or evidence (*G4*).
#
# On these six, all sixteen annotators agree whether there is an argument. Our cells give each guideline's most
# frequent label, and the group that took the other stance.

# %% tags=["remove-input"]
easy

# %% [markdown]
# The paper's footnotes name one dissenter for each of four cells: MC in sentence 317 under G3, FL in 387 and MC
# in 427 under G2, and FC in 458 under G3. The data agree, and hold three more: MC in 317 under G2, MC in 387 under
# G3, and ML in 458 under G2.
#
# ## Hard
#
# Any sentence can be looked up by its id. This is Table 8's, under one guideline:

# %%
from perspectives_lib.data import load_prolific

with page.at_hand():
    labels = load_prolific().where(item="509", guideline="G3").labels
    print(labels.set_index("group")["answer"].to_dict())

# %% tags=["remove-input"]
display(*hard)

# %% [markdown]
# ## Conclusion
#
# The examples are true to the data. The easy ones are rare: only seven of the 600 sentences are unanimous, and
# the paper shows six of them.
