"""Lists of results as people paste them: no row is lost or misread."""

import pytest

ADJUST = "/v1/multiple-testing/adjust"
P, GENES = [0.001, 0.5, 0.04], ["GeneA", "GeneB", "GeneC"]


@pytest.mark.parametrize(
    ("csv", "labels", "p"),
    [
        ("0.001\n0.5\n0.04", None, P),
        ("0.001, 0.5, 0.04", None, P),
        ("0,001 0,5 0,04", None, P),
        ("0.001", None, P[:1]),
        ("p value\n0.001\n.5\n4e-2\n", None, P),
        (",001\n,5\n,04", None, P),
        ("0,001\n0,5\n0,04", None, P),
        ("0,2\n0,5\n1", None, [0.2, 0.5, 1]),
        ("NA\n0.5\n0.04", None, [None, *P[1:]]),
        ("GeneA 0.001", GENES[:1], P[:1]),
        ("GeneA 0.001\nGeneB 0.5\nGeneC 0.04", GENES, P),
        ("GeneA 0,001\nGeneB 0,5\nGeneC 0,04", GENES, P),
        ("GeneA,0.001\nGeneB,0.5\nGeneC,0.04", GENES, P),
        ("GeneA NA\nGeneB 0.5\nGeneC 0.04", GENES, [None, *P[1:]]),
        ("GeneA\t\nGeneB\t0.5\nGeneC\t", GENES, [None, 0.5, None]),
        ("Smith, J 0.001\nLee 0.5\nvan der Berg 0.04", ["Smith, J", "Lee", "van der Berg"], P),
        ("Smith, J\t0,001\nLee, K\t0,5\nWu, L\t0,04", ["Smith, J", "Lee, K", "Wu, L"], P),
        ("gene;p2\nGeneA;0,001\nGeneB;0,5\nTotal;0,04", [*GENES[:2], "Total"], P),
        ("gene,log2FC,pvalue,padj\nGeneA,2,0.001,1\nGeneB,1,0.5,1\nGeneC,3,0.04,1", GENES, P),
    ],
)
def test_pasted_lists(api, csv, labels, p):
    result = api.ok(ADJUST, {"method": "holm", "csv": csv})
    assert (result.get("labels"), result["p_values"]) == (labels, p)
    expected = api.ok(ADJUST, {"method": "holm", "p_values": [1 if each is None else each for each in p]})
    assert (result["adjusted_p_values"], result["n_tests"]) == (expected["adjusted_p_values"], len(p))
    assert [warning["code"] for warning in result["warnings"]] == ["missing_values"] * (None in p)


def test_a_column_of_statistics(api):
    expected = api.ok(ADJUST, {"method": "bh", "statistics": [0.5, -3.4], "df": 20})["adjusted_p_values"]
    result = api.ok(ADJUST, {"method": "bh", "csv": "ID\tt\n101\t0.5\n102\t-3.4", "df": 20})
    assert (result["statistics"], result["rejected_labels"], result["adjusted_p_values"]) == (
        [0.5, -3.4],
        ["102"],
        expected,
    )
    named = api.upload(ADJUST, b"0.5\n-3.4", method="bh", df=20, statistic_column="column1").json()
    assert named["adjusted_p_values"] == expected


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"csv": "GeneA,0,001\nGeneB,0,5"}, "decimal comma"),
        ({"csv": "GeneA,0,001\nGeneB,0,1", "p_column": "column3"}, "decimal comma"),
        ({"csv": "GeneA <0.001\nGeneB 0.5\nGeneC 0.2"}, "'<0.001' in column 'column2' on line 1"),
        ({"csv": "a,b\n0.1,0.2\n0.3,0.4"}, "'a', 'b'"),
        ({"csv": "GeneA 0.5\nGeneB\nGeneC 0.04"}, "line 2 has 1"),
        ({"csv": "0.5\n2.5"}, "statistic_column"),
        ({"csv": "1 2 3"}, "p_column"),
        ({"csv": "p\n0.5", "p_values": [0.1]}, "exactly one"),
        ({"p_values": [0.1], "p_column": "p"}, "does not apply"),
    ],
)
def test_what_is_unclear_is_refused(api, fields, words):
    assert words in api.refused(ADJUST, {"method": "bh", **fields})["detail"]


def test_storey_is_bh_on_a_list_that_was_cut_off(api):
    p = [step / 100 for step in range(1, 41)]
    storey, bh = (api.ok(ADJUST, {"method": method, "p_values": p}) for method in ("storey", "bh"))
    assert (storey["pi0"], storey["adjusted_p_values"]) == (1, bh["adjusted_p_values"])
    assert [warning["code"] for warning in storey["warnings"]] == ["no_large_p_values"]
    with_the_rest = api.ok(ADJUST, {"method": "storey", "p_values": p, "tests": 50})
    assert (with_the_rest["pi0"], with_the_rest["warnings"]) == (11 / 25, [])
