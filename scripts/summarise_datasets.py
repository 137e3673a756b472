"""Rewrite the summaries in results/datasets, from which the book describes the data sets."""

from fairmut.analysis import data
from fairmut.studies.reproduction import results_folder

if __name__ == "__main__":
    for name, table in data.summaries().items():
        table.to_csv(results_folder() / "datasets" / f"{name}.csv")
