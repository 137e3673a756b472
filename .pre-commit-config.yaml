# The hooks use the locked tools of `make setup`, so they agree with CI.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types_or: [python, jupyter]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types_or: [python, jupyter]
      - id: notebook-pairs
        name: notebook pairs
        entry: .venv/bin/jupytext --sync
        language: system
        files: ^notebooks/.*\.(py|ipynb)$
