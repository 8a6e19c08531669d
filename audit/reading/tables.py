"""Claims in tables: each number with its row's label and its column's header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from audit.reading.amounts import Amount, find_amounts
from audit.reading.claim import Claim
from audit.reading.dates import WrittenDate
from audit.reading.figures import metric_of
from audit.reading.footnotes import MARK, marks_estimate
from audit.reading.labels import ACTUAL_MARK, Label, goes_by_day, joined, period_of, read_label
from audit.reading.periods import Period
from audit.reading.stance import Stance
from audit.reading.table import Cell, Table
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, METRICS, TOPICS, Cues, cues

_AHEAD = FORECASTS | cues("next_quarter", "spread")
_NAMING = METRICS | cues("other_money", "price")
_RANGE = re.compile(r"\d\D{0,9} (?:-|to) \D{0,2}\d")
_NOT_A_VALUE = re.compile(r"\d[-/:]\d|^20\d\d$|[a-z]\d| ago\b")
_OPENS_VALUE = re.compile(r"(?:usd?|eur|[$(+. -])*\d")
_OF_RESULTS = ("results", "income statement", "of operations", "statements of income")
_OF_EARNING = re.compile(r"(?i)\b(?:earn|eps|revenue|sales|profit|results|report|quarter|q[1-4])")
_AS_PREVIEW = re.compile(r"(?i)preview|what to (?:expect|watch)|next week|upcoming|on deck")
# In a paragraph on other matters, these do not make the table below it one of forecasts.
_MODAL = re.compile(r"\b(?:can|could|would|might|if)\b", re.IGNORECASE)
_LAST_LINES = 60  # characters of a caption
_UNDER_TITLE = 800  # characters
_OF_COMPANIES = re.compile("company|name|ticker|stock|issuer|bank")
_RELATIVE = cues("year_ago", "last_quarter", "next_quarter")
_BARE_YEAR = re.compile(r"\W*(20\d\d)\W*")
_COLUMN_YEAR = re.compile(r"\W*(20\d\d)(?: actual)?\W*")
_OF_QUOTES = re.compile(r"\b(?:open|close|change|chg|bid|ask|vwap)\b")
_SHARE_COUNT = re.compile(r"\bshares\b")
_PER_SHARE_ROW = re.compile(r"\W*(?:basic|diluted|basic and diluted)\W*")


class TableReader:
    def __init__(self, part: Part, table: Table, title: str, names: Sequence[str]) -> None:
        self._part, self._table, self._names = part, table, names
        self._words = words = part.vocabulary
        caption = table.caption.rstrip().rpartition("\n\n")[2].rpartition("|")[2]
        self._is_under_prose = caption.endswith(".")
        if self._is_under_prose and not _OF_EARNING.search(caption):
            caption = _MODAL.sub("", caption)
        self._caption = read_label(self._unnamed(caption), words)
        self._title = read_label(self._unnamed(title), words)
        self._heading = self._unnamed(table.caption.rstrip().rpartition("\n")[2])

    def _unnamed(self, text: str) -> str:
        """Without the companies' names, since a "Street" in one is no forecast."""
        for name in self._names:
            text = text.replace(name, "Name")
        return text

    def claims(self, line: tuple[int, int]) -> Iterator[Claim]:
        cells = self._table.cells(self._part, line)
        values = [(cell, self._amount(cell)) for cell in cells]
        labels = [
            (cell.header.lower(), self._label(cell.text)) for cell, amount in values if not amount
        ]
        row = joined(labels)
        sentence = self._part.sentence_at(line[0])
        base = Claim(
            sentence, max(0, line[0] - sentence.start), "figure", Stance.UNSTATED, span=line
        )
        columns = [self._label(cell.header) for cell in cells]
        unaligned = self._stance_by_shape([amount for _, amount in values if amount])
        for (cell, amount), column in zip(values, columns, strict=True):
            if amount:
                stance = self._stance(cell, row, column, columns) if cell.header else None
                if stance is None:
                    stance = (
                        Stance.FORECAST
                        if row.cues & _AHEAD or "estimate" in self._label(cell.text).cues
                        else unaligned
                    )
                yield self._claim(replace(base, stance=stance), amount, row, column)
            elif cell.text.lower() in ("beat", "miss", "missed", "in line", "met"):
                period = None if goes_by_day(row) else row.period or period_of(column, "period")
                outcome = replace(base, kind="outcome", stance=Stance.REPORTED)
                yield replace(outcome, period=period, reported_on=row.date)

    def _label(self, text: str) -> Label:
        """A footnote, where there is one, says whether its mark is that of an estimate."""
        text = self._unnamed(text)
        mark = MARK.search(text)
        is_estimate = mark and marks_estimate(self._part, mark[1], self._table.lines[-1][1])
        if mark is None or is_estimate is None:
            return read_label(text, self._words)
        label = read_label(text.replace(mark[0], ""), self._words)
        return label._replace(cues=label.cues | cues("estimate")) if is_estimate else label

    def _amount(self, cell: Cell) -> Amount | None:
        text = cell.text.lower().strip()
        if len(text) > 32 or _NOT_A_VALUE.search(text) or not _OPENS_VALUE.match(text):
            return None
        amounts = find_amounts(text, self._words.language != "en")
        return amounts[0] if amounts and not read_label(text, self._words).date else None

    def _stance(self, cell: Cell, row: Label, column: Label, columns: list[Label]) -> Stance:
        own = row.cues | column.cues
        if "preliminary" in own | self._caption.cues:
            return Stance.PRELIMINARY
        if "surprise" in own and not column.cues & _AHEAD:
            return Stance.REPORTED
        if column.cues & _AHEAD or self._label(cell.text).cues & _AHEAD or _RANGE.search(cell.text):
            return Stance.FORECAST
        if ("reported" in own and not row.cues & FORECASTS) or ACTUAL_MARK.search(
            cell.text.lower()
        ):
            return Stance.REPORTED
        if row.cues & (_AHEAD | cues("schedule")):
            return Stance.FORECAST
        alike = [other.cues for other in columns if other.cues & column.cues & METRICS]
        if any(one & FORECASTS for one in alike) and not any("reported" in one for one in alike):
            return Stance.REPORTED  # "EPS" beside "EPS estimate"
        if self._is_of_forecasts() and not any(other.cues & FORECASTS for other in columns):
            return Stance.FORECAST
        heading = read_label(self._heading, self._words)
        is_of_results = heading.text.endswith(_OF_RESULTS) and not heading.cues & (
            _AHEAD | cues("schedule")
        )
        return Stance.REPORTED if is_of_results or " ended " in column.text else Stance.UNSTATED

    def _is_of_payouts(self) -> bool:
        around = self._caption.cues | self._title.cues
        return "other_money" in around and not around & (TOPICS | FORECASTS)

    def _is_of_forecasts(self) -> bool:
        corner = (
            read_label(self._table.header[0], self._words).cues if self._table.header else cues()
        )
        if "historical " in self._caption.text[-_LAST_LINES:]:
            return False
        around = self._caption.cues | corner
        if not self._is_under_prose and _AS_PREVIEW.search(self._heading):
            around |= cues("estimate")
        is_titled = (
            self._table.start < _UNDER_TITLE or self._title.cues & TOPICS or self._title.period
        )
        if is_titled and not around & (METRICS | FORECASTS):
            around = self._title.cues
        return bool(around & FORECASTS) and not around & cues("reported", "headline", "surprise")

    def _stance_by_shape(self, amounts: list[Amount]) -> Stance:
        """Without columns: only once reported has an estimate a second figure beside it."""
        heading = self._caption.cues
        has_two = sum(not a.is_scaled and a.unit != "percent" and a.step < 1 for a in amounts) > 1
        has_surprise = "surprise" in heading and (
            len(amounts) > 2 or any(a.unit == "percent" for a in amounts)
        )
        if has_two and (has_surprise or ("reported" in heading and heading & FORECASTS)):
            return Stance.REPORTED
        return (
            Stance.FORECAST if heading & FORECASTS or self._is_of_forecasts() else Stance.UNSTATED
        )

    def _claim(self, claim: Claim, amount: Amount, row: Label, column: Label) -> Claim:
        own = row.cues | column.cues
        named = next((found for found in (column.cues, row.cues) if found & _NAMING), None)
        label = f"{row.text} {column.text}"
        is_small = not amount.is_scaled and amount.step < 0.1 and amount.unit != "percent"
        says_per_share = bool(own & cues("eps", "per_share")) or bool(
            _PER_SHARE_ROW.fullmatch(row.text)
            or (named is None and own & cues("adjusted", "gaap") and amount.step == 0.01)
        )
        year = _BARE_YEAR.fullmatch(row.text)
        month = self._words.months.get(row.text.strip())
        is_of_time = row.period or row.date or year or not row.text.strip()
        is_of_month = month and self._caption.cues & METRICS
        is_by_shape = claim.stance is Stance.REPORTED and not self._table.separator
        is_told = "reported" in own or is_by_shape
        is_told |= self._lists_companies and "reported" in self._caption.cues
        if named is None and (is_of_time or is_of_month or is_told):
            around = self._caption.cues & METRICS
            named = around if len(around) == 1 else cues()
            says_per_share = says_per_share or (is_small and not self._is_of_payouts())
        claim.is_per_share = is_small and says_per_share
        claim.metric = metric_of(named or cues(), claim.is_per_share)
        claim.period = period_of(column, "period") or row.period
        is_unnamed = named is None and not claim.is_per_share and "total" not in label.split()
        # Under a period, four digits that agree speak for themselves.
        is_telling = claim.period and amount.digits > 3
        is_quote = named is None and _OF_QUOTES.search(column.text)
        if is_quote or _SHARE_COUNT.search(label) or (is_unnamed and not is_telling):
            claim.metric = "other"
        if amount.unit == "percent" or "surprise" in own:
            claim.kind = "outcome" if "surprise" in own and amount.value else "difference"
        only_loss = "loss" in own and not re.search("income|earnings|profit", label)
        claim.amount, claim.label = amount, label
        claim.value = -abs(amount.value) if only_loss else amount.value
        claim.adjusted = True if "adjusted" in own else False if "gaap" in own else None
        if claim.period is row.period and goes_by_day(row):
            claim.period = None
        if year and claim.period and not (claim.period.year or claim.period.ends):
            claim.period = replace(claim.period, year=int(year[1]))  # years down, quarters across
        claim.reported_on = None if claim.period else row.date
        if not (claim.period or row.date or column.date or self._is_under_prose):
            claim.period = self._of_heading(own)
        claim.shift = (
            -4
            if "year_ago" in own
            else -1
            if "last_quarter" in own
            else None
            if "habit" in own or column.text.endswith((" prior", " prev", " previous"))
            else 0
        )
        if named_year := _COLUMN_YEAR.fullmatch(column.text):
            self._place_under_year(claim, int(named_year[1]), row.period, month)
        return claim

    def _place_under_year(
        self, claim: Claim, year: int, period: Period | None, month: int | None
    ) -> None:
        """Years across, and months, quarters or metrics down."""
        if month:
            claim.period = Period(0, 0, ends=WrittenDate(0, 0, year, month, None))
        elif period is None:
            self._place_in_year(claim, year)
        elif not (period.year or period.ends):
            claim.period = replace(period, year=year)

    @property
    def _lists_companies(self) -> bool:
        return any(_OF_COMPANIES.fullmatch(corner.lower()) for corner in self._table.header[:1])

    def _place_in_year(self, claim: Claim, year: int) -> None:
        """Under a bare year. The last of several, with no mark, is most likely a past one."""
        claim.period = self._captioned(year)
        if claim.period:
            return
        labels = (read_label(header, self._words) for header in self._table.header)
        plain = [one.text for one in labels if not one.cues & _AHEAD]
        years = [int(found[1]) for found in map(_COLUMN_YEAR.fullmatch, plain) if found]
        is_last = len(years) > 2 and year == max(years) and claim.stance is Stance.UNSTATED
        if is_last or claim.stance is Stance.REPORTED:
            claim.period, claim.stance = Period(0, 0, 4, 4, year), Stance.REPORTED
        else:
            claim.shift = None

    def _of_heading(self, own: Cues) -> Period | None:
        """The one quarter that the line above names, in a table with a row for each company."""
        heading = read_label(self._heading, self._words).period
        is_of_companies = self._lists_companies and not own & _RELATIVE
        return heading if is_of_companies and heading and heading.quarters == 1 else None

    def _captioned(self, year: int) -> Period | None:
        """ "Three months ended June 30" above columns of bare years."""
        period = self._caption.period
        if period is None or period.ends is None or period.ends.year:
            return None
        return replace(period, ends=period.ends._replace(year=year))
