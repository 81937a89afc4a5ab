"""The one reader of files: CSV, TSV, Excel, Parquet, JSON and JSON Lines. Importing it does not import DuckDB."""

from core.data.files.listing import list_files
from core.data.files.options import ReadOptions
from core.data.files.reading import FileReader, Loaded, read_file, readers_for

__all__ = ["FileReader", "Loaded", "ReadOptions", "list_files", "read_file", "readers_for"]
