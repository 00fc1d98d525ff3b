"""The grid of cells that every format gives, and what each cell holds: a number, a word or nothing."""
