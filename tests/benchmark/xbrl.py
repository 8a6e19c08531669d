"""Invented company facts in SEC's shape."""

EPS = "EarningsPerShareDiluted"


def fact(value, start="2026-04-01", end="2026-06-30", filed="2026-08-07", form="10-Q", **more):
    accession = f"0000000007-{filed[2:4]}-00{filed[5:7]}{filed[8:]}"
    return {
        "start": start,
        "end": end,
        "val": value,
        "accn": accession,
        "form": form,
        "filed": filed,
        **more,
    }


def company_facts(**concepts):
    units = {
        name: {"USD/shares" if name == EPS else "USD": rows} for name, rows in concepts.items()
    }
    return {"cik": 7, "facts": {"us-gaap": {name: {"units": rows} for name, rows in units.items()}}}
