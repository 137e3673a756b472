"""The steps of the sample workflow run as they stand."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from support import ROOT

from compendium.terminal import EXAMPLES, Terminal


def test_the_workflow_installs_fairmut_passes_its_gate_and_leaves_what_it_uploads(tmp_path):
    steps = yaml.safe_load((EXAMPLES / "fairness.yml").read_text())["jobs"]["gate"]["steps"]
    install, gate = [step["run"].strip() for step in steps if "run" in step]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(command, folder):
        env = os.environ | {"PATH": path}
        return subprocess.check_output(command, shell=True, cwd=folder, env=env, text=True)

    shutil.copy(EXAMPLES / "requirements.txt", tmp_path)
    run(f"pip wheel --no-deps --wheel-dir wheels {shlex.quote(str(ROOT))}", tmp_path)  # as it says
    assert "Would install fairmut" in run(f"{install} --dry-run --no-deps -I", tmp_path)
    terminal = Terminal()  # its folder has the fits from which the tutorial resumes
    run("python make_applicants.py", terminal.folder)
    assert run(gate, terminal.folder).startswith("Passed.")
    uploads = [step["with"]["path"] for step in steps if "upload" in step.get("uses", "")]
    assert [(terminal.folder / name).is_file() for name in uploads] == [True, True]
