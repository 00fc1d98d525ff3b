"""Users' data as a `Dataset`. A table is read in stages:

1. cells: one reader for each format finds the header and gives `Cells`;
2. values: each cell is a number, text or missing (`numbers`, `values`);
3. rows: which of them are observations (`observations`, `summaries`), giving a `Table`;
4. columns: which hold numbers, categories or names (`columns`);
5. roles: targets, features, groups and weights (`roles`), or a model's inputs (`new_rows`).
"""
