"""The limits by which files and cells are read, each with its reason."""

# Sizes

MOST_COLUMNS = 1_000_000  # each costs a name and a few objects, however few the rows are
BYTES_PER_CELL = 16  # a typed file may unpack to this for each cell of the limit: a double, and as much again for text
XML_BYTES_PER_CELL = 50  # the same for a workbook, which wraps each number in about 35 bytes of XML
EMPTY_CELLS_ALLOWED = 1_000_000  # calamine takes 32 bytes for each empty cell between a sheet's corners
MOST_SPREAD = 4  # beyond that, a sheet may span this many times the cells of the rows and columns that it uses
MOST_UNEVEN_ROWS = 1_100_000  # Python splits these one by one; it is a little over a spreadsheet's full height

# How much of a file is looked at to learn how it is written

ENCODING_BYTES = 30_000  # chardet is slow, and this holds a few thousand cells
SEPARATOR_LINES = 30  # enough for the rows of data to outnumber the titles
SEPARATOR_CHARACTERS = 2_000  # of each of those lines, which is dozens of cells
TOP_ROWS = 60  # the header is among these; instruments write a few dozen lines of settings above it
TOP_CELLS = 20_000  # in a wide table, a few rows are enough to find the header
ROWS_SEEN, COLUMNS_SEEN = 12, 200  # enough to tell whether a row is like those below it
SAMPLE_ROWS = 8  # nearly every column of decimals shows its mark in one of them
MOST_SHEETS = 20  # the other sheets that are searched when the first lacks the table

# What a table's cells are taken to show

AXIS_LENGTH = 5  # fewer numbers in a first row may rise in even steps by chance
AXIS_DISTANCE = 3  # a first row that lies this many ranges outside the rows below is not one of them
THOUSANDS_RATIO = 5  # whole numbers this many times the size of 1.240 beside them suggest that it is 1,240

# Speed

FEW_LINES = 100  # Arrow takes 6 µs and 5 kB for each column, so Python's csv module is quicker and smaller up to here
MANY_COLUMNS = 5_000  # from here, Arrow's buffers for the columns take several times the memory of the cells
BATCH_CELLS = 50_000  # are read as numbers together, so that an odd cell slows only its own batch
