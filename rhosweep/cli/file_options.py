"""The options of data files, which `inspect` shares with the commands that plan a sweep."""

from typing import Any

FILE_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "target": (str, "COLUMN", "The label column of data files, by name or position."),
    "drop": (list[str], "COLUMNS", "Columns that are not features: id,date."),
    "nominal": (list[str], "COLUMNS", "Columns to read as levels."),
    "text": (list[str], "COLUMNS", "Columns to read as words."),
    "numeric": (list[str], "COLUMNS", "Columns to read as numbers."),
    "order_by": (str, "COLUMN", "Put the rows in the order of these numbers or dates."),
    "shuffle": (bool, "", "Give each seed its own order of the rows."),
    "text_columns": (int, "N", "Features per text column."),
    "text_weights": (str, "KIND", "counts or tf-idf."),
    "encoding": (str, "NAME", "For text that is neither Unicode nor Windows-1252."),
    "separator": (str, "MARK", "What separates cells, such as ';' or tab."),
    "header": (bool, "", "Whether the first row names the columns."),
    "decimal": (str, "MARK", "The decimal mark: '.' or ','."),
    "missing": (list[str], "MARKS", "What stands for a missing value, in place of ?, NA and such."),
    "date_format": (str, "FORMAT", "The form of dates, such as %d/%m/%Y."),
    "sheet": (str, "NAME", "The sheet of a workbook."),
}
