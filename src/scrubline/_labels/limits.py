"""How much a label file may hold. Each limit lies far above real use."""

MAX_FILE_BYTES = 32 * 2**20
"""Also the most that a workbook may unpack to. Cholec80's longest file, with a row a frame, has under 5 MiB."""
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 4_000_000
MAX_ELEMENTS = 500_000
"""Elements of an XML file."""
MAX_NESTING = 64
MAX_SECONDS = 48 * 3600
MAX_NAME_LENGTH = 500
MAX_SEGMENTS = 200_000
MAX_STEPS = 1_000
"""Different step names in one recording."""
MAX_LINES_ABOVE_HEADER = 50
MAX_MESSAGES = 20
"""Errors, and warnings of one kind, that are spelt out for one file."""
