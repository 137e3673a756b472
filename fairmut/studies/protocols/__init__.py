"""What each study trains. A module that is named in `NAMES` declares its protocol as `STUDY`.

`thesis`, `forest` and `mitigators` are no studies: they hold parts that the protocols use.
"""
