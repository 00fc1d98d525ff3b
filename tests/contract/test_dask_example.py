import pandas as pd
from dask.distributed import Client
from numpy.testing import assert_allclose

from examples.dask_moments import fit_ridge, generate
from tests.regression_api.calls import estimates


def test_two_workers_get_the_fit_of_the_rows(api, url, tmp_path):
    generate(tmp_path / "data", "y", 2000)
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        pooled = fit_ridge(tmp_path / "data", "y", url)
    table = pd.read_parquet(tmp_path / "data")
    groups = [row // 100 % 10 for row in range(2000)]
    rows = api.fit("ridge", records=table.to_dict("records"), targets=["y"], cv={"method": "groups", "groups": groups})
    assert_allclose(pooled["cv"]["curves"][0]["mse"], rows["cv"]["curves"][0]["mse"], rtol=1e-9)
    assert_allclose(estimates(pooled), estimates(rows), rtol=1e-9)
