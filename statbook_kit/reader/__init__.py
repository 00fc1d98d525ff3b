"""Reads a user's table, in stages. It knows nothing of what the table is used for.

1. `formats`: one reader for each format finds the header and gives `Cells`;
2. `cells`: each is a number, a word or missing;
3. `rows`: which rows are observations and which are in doubt, giving a `Table`;
4. `columns`: which hold numbers, categories or names.
"""
