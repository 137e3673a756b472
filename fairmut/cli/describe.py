"""`fairmut describe`."""

import json
import textwrap
from argparse import Namespace

from fairmut.checks import dependence, evidence, sentences
from fairmut.checks.screening import screen
from fairmut.cli.loading import load
from fairmut.data import summary
from fairmut.data.dataset import is_numeric
from fairmut.data.selection import as_text
from fairmut.engine.store import as_records
from fairmut.errors import listing, printable
from fairmut.findings import spell_out


def run(args: Namespace) -> int:
    data = load(args)
    hidden = list(dict.fromkeys([*data.hide, *args.hide, *filter(None, [args.split_by])]))
    screened = screen(data, hidden=hidden, keep=args.categorical)
    used = data.features.drop(columns=[*hidden, *screened.set_aside])
    numeric = {name: is_numeric(column) for name, column in used.items()}
    kinds = {
        "numeric": [name for name in used if numeric[name]],
        "categorical": [name for name in used if not numeric[name]],
        "hidden": hidden,
        "set_aside": screened.set_aside,
    }
    groups = summary.groups(data).to_dict("index")
    flaws = evidence.table(data, [*hidden, *screened.set_aside])
    on_people = [] if args.split_by else dependence.on_people(data, None, slice(None))
    notes = spell_out([*screened.findings, *on_people], sentences.SENTENCES)
    if args.json:
        found = {"rows": len(data), "dropped": data.dropped, **kinds, **groups}
        print(json.dumps(found | {"evidence": as_records(flaws), "notes": notes}, indent=2))
        return 0

    lines = [
        f"{len(data):,} rows kept, {data.dropped:,} dropped.",
        f"Favourable: {data.target!r} {as_text(data.favourable)}.",
        f"Privileged: {data.protected!r} {as_text(data.privileged)}.",
        *(
            f"  {g:12} {n['rows']:9,} rows, {n['favourable']:,} favourable"
            for g, n in groups.items()
        ),
        *(f"{k.capitalize().replace('_', ' ')}: {listing(v, 100)}" for k, v in kinds.items() if v),
        *(f"Found {row.fault}: {sentences.evidence(row)}." for row in flaws.itertuples()),
        *(f"Note: {note}" for note in notes),
    ]
    print("\n".join(textwrap.fill(printable(line), 100, subsequent_indent="  ") for line in lines))
    return 0
