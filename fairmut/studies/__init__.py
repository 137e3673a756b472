"""The studies: train what a result folder lacks, read what it holds, check that it is true."""

from fairmut.studies.own_design import run
from fairmut.studies.planning import NAMES
from fairmut.studies.reproduction import check, encoded, reproduce
from fairmut.studies.study import Results

__all__ = ["NAMES", "Results", "check", "encoded", "reproduce", "run"]
