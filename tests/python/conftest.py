import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def shop():
    """A frame with numbers, text and truths, and a response that depends on each."""
    random, n = np.random.default_rng(0), 90
    frame = pd.DataFrame(
        {
            "price": random.uniform(1, 9, n),
            "region": random.choice(["west", "NA", "east"], n),
            "open": random.random(n) < 0.5,
            "staff": random.integers(1, 20, n),
        }
    )
    sales = 50 - 3 * frame.price + 4 * (frame.region == "west") + 2 * frame.open + frame.staff + random.normal(size=n)
    return frame, sales.rename("sales")
