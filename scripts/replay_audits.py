"""Rewrite results/replays: how often today's verdicts are wrong on the stored pools of repeats."""

from compendium.analysis import calibration
from fairmut import studies

if __name__ == "__main__":
    pools = studies.reproduce("calibration", "power", scale="paper", compute=False)
    for plain in (False, True):
        table = calibration.power(pools, plain=plain)
        table.to_csv(calibration.replay_file(plain=plain), index=False)
