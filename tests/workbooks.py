"""Workbooks as people save them."""

import io

from openpyxl import Workbook


def workbook(adjust=lambda book: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    adjust(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()
