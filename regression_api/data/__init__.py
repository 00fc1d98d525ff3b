"""Users' data as a `Dataset`. A table is read in stages:

1. `formats` (and `csv_reader`): one reader for each format finds the header and gives `Cells`;
2. `cells`: each is a number, a word or missing;
3. `rows`: which of them are observations, giving a `Table`;
4. `columns`: which hold numbers, categories or names;
5. their use: a fit's targets and features (`roles`), a model's inputs (`new_rows`), or single lists (`series`).
"""
