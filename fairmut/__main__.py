"""`python -m fairmut`."""

from fairmut.cli import main

raise SystemExit(main())
