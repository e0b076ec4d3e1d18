"""Record every aggregate from the data, for builds without it. `make aggregates` runs this."""

from tqdm import tqdm

from computed.readme import update_readme
from perspectives_lib.experiment import BOOK_PROFILES
from perspectives_lib.studies.aggregates import AGGREGATES, write_aggregate
from perspectives_lib.studies.exhibit import all_exhibits
from perspectives_lib.studies.options import RESULTS, Options
from perspectives_lib.studies.study import record_exhibit

if __name__ == "__main__":
    on_runs = [name for name, e in all_exhibits().items() if e.needs_labels and not e.needs_ukp]
    for name, compute in tqdm(AGGREGATES.items(), "from the data"):
        write_aggregate(name, compute())
    for name in tqdm(on_runs, "from data and runs"):
        for profile in BOOK_PROFILES:
            record_exhibit(name, Options(profile=profile))
    update_readme(RESULTS.parent)
