"""Which rows are held out, and what their errors then show.

1. `split`: what the caller asked for;
2. `scheme`: the kind of folds that the rows get, going by their time, their `replicates` and any `evidence`;
3. `assignment` and `training_sets`: each fold's rows, and `set_aside`: the test rows;
4. `last_value` and `verdict`: the benchmarks, and whether a method beats them.
"""

from regression_api.core.folds.split import Split as Split
