"""Fair learning from streams, on river."""

from fairmut.stream.cfsmote import CFSMOTE
from fairmut.stream.csmote import CSMOTE
from fairmut.stream.evaluation import Evaluation, evaluate
from fairmut.stream.fabboo import FABBOO
from fairmut.stream.faht import FAHT
from fairmut.stream.fairlogistic import FairLogistic
from fairmut.stream.recommendation import recommended
from fairmut.stream.schedules import Abrupt, Gradual, Recurring
from fairmut.stream.scores import Fairness, FlipRate
from fairmut.stream.sources import samples
from fairmut.stream.thresholds import GroupThresholds

__all__ = [
    "CFSMOTE",
    "CSMOTE",
    "FABBOO",
    "FAHT",
    "Abrupt",
    "Evaluation",
    "FairLogistic",
    "Fairness",
    "FlipRate",
    "Gradual",
    "GroupThresholds",
    "Recurring",
    "evaluate",
    "recommended",
    "samples",
]
