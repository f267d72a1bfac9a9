"""A sheet of a workbook as CSV, so that its cells are read as those of a text file are."""

import csv
import io
from datetime import timedelta
from typing import Any

from c45fast._kernels.objects import as_new_codes, transposed, types_of
from c45fast.data.options import flag, listed, loosely, shown
from c45fast.errors import DataError


def _cell(value: Any) -> str:
    if type(value) is float:
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    return _cell(value.total_seconds()) if isinstance(value, timedelta) else str(value)


def _texts(cells: list[Any]) -> list[str]:
    """A column's cells as text. Each distinct one is written once."""
    types = types_of(cells)
    if types == {str}:
        return cells
    if bool in types and not types.isdisjoint((int, float)):  # True equals 1
        return list(map(_cell, cells))
    codes, values = as_new_codes(cells)
    return list(map(list(map(_cell, values)).__getitem__, codes.tolist()))


def sheet_as_csv(content: bytes, name: str, sheet: str | None) -> bytes:
    """The named sheet, or the only visible one that could hold a table."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise DataError(
            f"{name} is a workbook. Install python-calamine (the extra `excel`), or save it as CSV."
        ) from None
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [about.name for about in book.sheets_metadata if about.visible == visible]
        else:
            names = [found for found in book.sheet_names if loosely(found) == loosely(sheet)]
        loaded = [book.get_sheet_by_name(found, load_merged_cells=False) for found in names]
        tables = [found for found in loaded if found.height > 1 and found.width > 1]
        sheets = tables or [found for found in loaded if sheet or found.height]
        rows = sheets[0].to_python(skip_empty_area=False) if len(sheets) == 1 else []
    except calamine.CalamineError as error:
        raise DataError(f"{name} cannot be read as a workbook: {error}.") from None
    if len(sheets) > 1 or (sheet is not None and not sheets):
        fault = "several sheets" if sheet is None else f"no sheet {shown(sheet)}"
        choices = listed(book.sheet_names)
        raise DataError(f"{name} has {fault}. Choose one of {choices} with {flag('sheet')}.")
    first = sheets[0].start[1] if rows and sheets[0].start else 0
    text = io.StringIO()
    width = len(rows[0]) if rows else 0
    csv.writer(text).writerows(zip(*map(_texts, transposed(rows, width)[first:]), strict=True))
    return text.getvalue().encode()
