"""Keeping users' text from being run as a formula, or rounded as a number, by a spreadsheet."""

import re

# Apostrophes in front count for nothing, so that text which really begins with one is read back whole.
_AT_RISK = re.compile(r"'*+(?:\s*+[-=+@]|[\t\r]|(?![1-9]\d{0,10}$)[.$]?\d[-+\d.,:/%e ]*+$|(?:true|false)$)", re.I)
# What a spreadsheet leaves of a long numeric id, such as Discord's.
ROUNDED_ID = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def protect(text: str) -> str:
    return f"'{text}" if _AT_RISK.match(text) else text


def unprotect(cell: str) -> str:
    if formula := _TEXT_FORMULA.fullmatch(cell):
        return formula[1]
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell) else cell
