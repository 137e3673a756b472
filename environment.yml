# micromamba create -f environment.yml && micromamba run -n fairmut jupyter-book build book
name: fairmut
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:  # conda-forge's river is too old, and the lock holds the versions behind the stored scores
      - -r requirements.lock
      - -e .
