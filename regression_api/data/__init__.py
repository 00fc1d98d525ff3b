"""Turns a `Table` into a fit's `Dataset` (`roles`) or a model's inputs (`new_rows`), and pools `moments`."""
