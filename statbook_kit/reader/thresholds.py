"""Every threshold of the reader, with its reason. docs/files.md and docs/data.md state the rules."""

# Sizes
MOST_COLUMNS = 1_000_000  # each costs a name and a few objects, however few the rows are
BYTES_PER_CELL = 16  # a typed file may unpack to this for each cell of the limit: a double, and as much again for text
XML_BYTES_PER_CELL = 50  # the same for a workbook, which wraps each number in about 35 bytes of XML
EMPTY_CELLS_ALLOWED = 1_000_000  # calamine takes 32 bytes for each empty cell between a sheet's corners
MOST_SPREAD = 4  # beyond that, a sheet may span this many times the cells of the rows and columns that it uses
MOST_UNEVEN_ROWS = 1_100_000  # Python splits these one by one; it is a little over a spreadsheet's full height

# How much of a file is looked at to learn how it is written
SEPARATOR_LINES = 30  # enough for the rows of data to outnumber the titles
SEPARATOR_CHARACTERS = 2_000  # of each of those lines, which is dozens of cells
TOP_ROWS = 60  # the header is among these; instruments write a few dozen lines of settings above it
TOP_CELLS = 20_000  # in a wide table, a few rows are enough to find the header
HEADER_ROWS_SEEN, HEADER_COLUMNS_SEEN = 12, 200  # enough to tell whether a row is like those below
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

# Summaries
LEAST_TOLERANCE = 0.005  # of a summary's size, since its parts may have been rounded after they were added
MOST_TOLERANCE = 0.1  # of its size, however few digits it shows: a coarser match is too often chance
LARGER_THAN_PARTS = 2.1  # a sum without a label, over its largest part. Data that only double stay below this
FOOTER_ROWS = 8  # the statistics at an end of a table. pandas' `describe` writes this many
FEWEST_SUMMARISED = 5  # rows above such a statistic, if it has no label
NEAR_MEAN = 0.05  # in standard deviations. An observation comes so near in 4% of its columns
MEAN_SLACK = 0.25  # in standard errors, beyond its own rounding. The rounding of many parts cancels out
FOOTER_SHARE = 0.75  # of its columns, since one may number the rows or hold a rate

# Further headers
HEADER_ROWS = 3  # below the first header, for units, years and codes
HEADER_CHANCE = 0.002  # that an observation would have only whole numbers, or only years, by accident
FEWEST_AXIS_COLUMNS = 8  # fewer numbers often happen to rise or fall all the way
YEARS = (1900, 2100)

# Columns and values
FEWEST_COUNTED = 10  # rows. A shorter column of 1, 2, 3, … is as likely to be a dose
DELETED_SHARE = 0.25  # of the steps of a column named like No., which may skip where rows were deleted
MOST_CODES = 10  # distinct numbers among a category's names, such as 1 and 2 beside "none"
LEAST_USES_OF_CODE = 4  # on average. Measurements beside "not detected" seldom recur
FAR_OUTSIDE = 0.5  # of the range of the other values, for a number of nines
FAR_OUTSIDE_ALONE = 1.0  # the same if it occurs once, as the end of a long tail may
FAR_ABOVE = 0.1  # of the greatest of them too, since 99.9% is no code beside 99.1% and 99.3%
FEWEST_OTHER_VALUES = 5  # beside such a number, or their range says too little
FEWEST_ROWS_DOMINATED = 10  # among fewer, one row often holds half of the variation by chance
NEARLY_ALL_VARIATION = 0.9  # of one column, if a row is to be named for that column alone
FEWEST_VALUES_DOMINATED = 6  # in that column. With fewer it may be a flag or a count that is seldom set
FEWEST_DATES = 4  # distinct years, or numbers like 202001. Fewer may be levels, or be so by chance
YEARS_OF_DATES = (1500, 2200)
FEW_BESIDE_SPECTRUM = 0.25  # of the numeric features. With more, the table is not mainly a spectrum

# How much is looked at, so that the work stays in proportion to the table
COLUMNS_SEEN = 12  # spread across the table. A summary shows in half of its columns, so a few will do
LABEL_COLUMNS = 3  # the first that hold words. Later ones may hold remarks, so there a label must stand alone
LONGEST_LABEL = 40  # characters, for the same reason
ROWS_COMPARED = 50  # with a row that may be a header
MOST_ROWS_EXAMINED = 2000  # one by one. Any others are asked about, or are bad cells
