# Copy this to .github/workflows/. It expects the card, the two tables, model.py,
# requirements.txt and its wheel at the top of your repository.
name: fairness
on: [push, pull_request]
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: >
          fairmut audit applicants.toml --test later.csv --model model:build
          --by sex --by region --min-rows 100 --repair group_weights
          --fault label_bias --rate 0.1 --limit 0.1 --tolerate 0.1
          --out report --save-model model.joblib
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: fairness-report
          path: report/report.html
      - uses: actions/upload-artifact@v7
        with:
          name: model
          path: model.joblib
