"""Lists of results as people paste them: no row is lost or misread."""

import pandas as pd
import pytest
from scipy import stats

ADJUST = "/v1/multiple-testing/adjust"
P, GENES = [0.001, 0.5, 0.04], ["GeneA", "GeneB", "GeneC"]


@pytest.mark.parametrize(
    ("csv", "labels", "p"),
    [
        ("0.001\n0.5\n0.04", None, P),
        ("0.001, 0.5, 0.04", None, P),
        ("0,001 0,5 0,04", None, P),
        ("0.001, NA, 0.04", None, [0.001, None, 0.04]),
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
        ("gene;p\nGeneA;0,001\nGeneB;0,5\nTotal;0,04", [*GENES[:2], "Total"], P),
        ("gene,log2FC,pvalue,padj\nGeneA,2,0.001,1\nGeneB,1,0.5,1\nGeneC,3,0.04,1", GENES, P),
    ],
)
def test_pasted_lists(api, csv, labels, p):
    result = api.ok(ADJUST, {"method": "holm", "csv": csv})
    assert (result.get("labels"), result["p_values"]) == (labels, p)
    expected = api.ok(ADJUST, {"method": "holm", "p_values": [each for each in p if each is not None]})
    adjusted = iter(expected["adjusted_p_values"])
    assert result["adjusted_p_values"] == [each and next(adjusted) for each in p]
    assert result["n_tests"] == expected["n_tests"]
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
        ({"csv": "name,p\nGeneA,n.s.\nGeneB,0.5\nGeneC,0.2"}, "'n.s.' in column 'p' on line 2"),
        ({"csv": "name,t\nGeneA,<2\nGeneB,0.5\nGeneC,0.2"}, "'<2' in column 't' on line 2"),
        ({"csv": "a,b\n0.1,0.2\n0.3,0.4"}, "'a', 'b'"),
        ({"csv": "0.5\n2.5"}, "If these are t or z values"),
        ({"csv": "name,effect,p\na,0.2,n.s.\nb,0.3,n.s.\nc,0.9,*"}, "not clear which column"),
        ({"csv": "name,p\na,NA\nb,NA"}, "'p' has no numbers"),
        ({"csv": "p,p\n0.1,0.2\n0.3,0.4"}, "used 2 times"),
        ({"csv": "fund,T\na,120\nb,60"}, "with numbers: 'T'"),
        ({"csv": "ID,LOG10P\na,7\nb,-2", "p_column": "LOG10P"}, "opposite sign"),
        ({"csv": "1 2 3"}, "not clear which column"),
        ({"csv": "p\n0.5", "p_values": [0.1]}, "exactly one"),
        ({"p_values": [0.1], "p_column": "p"}, "does not apply"),
    ],
)
def test_what_is_unclear_is_refused(api, fields, words):
    assert words in api.refused(ADJUST, {"method": "bh", **fields})["detail"]


@pytest.mark.parametrize("name", ["P.Value", "p-unc", "Pr(>|t|)", "P>|z|", "Pr > |t|", "Sig.", "Sig. (2-tailed)"])
def test_a_name_that_says_p_value_is_taken(api, name):
    assert api.ok(ADJUST, {"method": "bh", "csv": f"t,{name},padj\n2.9,0.04,0.08\n0.4,0.7,0.7"})["column"] == name


def test_a_statistic_beside_other_numbers_is_never_guessed(api):
    body = {"method": "holm", "csv": "name,t,df,chance\na,2.9,4,0.0441\nb,2.6,5,0.06"}
    answers = [response.json() for response in api.remedied(ADJUST, body, "which_column")]
    assert [(each["column"], "statistics" in each) for each in answers] == [
        ("chance", False),
        ("t", True),
    ]


@pytest.mark.parametrize(("fields", "code"), [({}, "which_column"), ({"p_column": "score"}, "unusable_column")])
def test_values_that_cannot_be_p_values_are_offered_as_statistics(api, fields, code):
    (answer,) = api.remedied(ADJUST, {"method": "bh", "csv": "score\n0.5\n2.5", **fields}, code)
    assert answer.json()["statistics"] == [0.5, 2.5]


@pytest.mark.parametrize(
    ("csv", "p"),
    [
        ("GeneA <0.001\nGeneB 0.5\nGeneC 0.04", P),
        ("name;t;p\na;9,1;<0,001\nb;0,7;0,5\nc;2,1;0,04", P),
        ("name,t,p\na,9.1,<.001\nb,8.7,< 2e-16\nc,7.1,≤0.01", [0.001, 2e-16, 0.01]),
        ("p\n<0.001\n<0.001", [0.001, 0.001]),
        ("<0.001, 0.5, 0.04", P),
    ],
)
def test_a_bound_is_read_as_its_value_with_a_warning(api, csv, p):
    result = api.ok(ADJUST, {"method": "bh", "csv": csv})
    assert (result["p_values"], [each["code"] for each in result["warnings"]]) == (p, ["p_value_bounds"])


@pytest.mark.parametrize(
    ("csv", "labels"),
    [
        ("chromosome,marker,p\nchr8,rs1,0.5\nchr8,rs2,0.1", ["rs1", "rs2"]),
        ("gene,p\n7157,0.5\n673,0.1", ["7157", "673"]),
        ("n,arm,p\n20,left,0.5\n20,left,0.1", ["left", "left"]),
        ("n,p\n20,0.5\n20,0.1", None),
    ],
)
def test_labels_tell_the_tests_apart(api, csv, labels):
    assert api.ok(ADJUST, {"method": "bh", "csv": csv}).get("labels") == labels


@pytest.mark.parametrize(("name", "sign"), [("LOG10P", ""), ("neg_log_10_p_value", ""), ("log10(p)", "-")])
def test_logarithms_are_taken_neither_for_p_values_nor_for_statistics(api, name, sign):
    body = {"method": "bh", "csv": f"ID,{name}\nrs1,{sign}1\nrs2,{sign}0.30103"}
    (answer,) = api.remedied(ADJUST, body, "which_column")
    assert answer.json()["p_values"] == pytest.approx([0.1, 0.5])


@pytest.mark.parametrize(("tests", "codes"), [(100, []), (101, ["p_value_bounds"])])
def test_a_p_value_rounded_to_zero_is_pointed_out_where_it_may_not_survive(api, tests, codes):
    result = api.ok(ADJUST, {"method": "bonferroni", "csv": "name,Sig.\na,.000\nb,.412", "tests": tests})
    assert [each["code"] for each in result["warnings"]] == codes


def test_a_missing_statistic_is_no_test_unless_tests_counts_it(api):
    body = {"method": "bonferroni", "csv": "name,z\na,3\nb,NA\nc,1"}
    alone, counted = api.ok(ADJUST, body), api.ok(ADJUST, body | {"tests": 3})
    assert (alone["n_tests"], alone["adjusted_p_values"][1], alone["rejected"]) == (2, None, [True, False, False])
    assert counted["adjusted_p_values"][0] == pytest.approx(1.5 * alone["adjusted_p_values"][0])


def test_a_row_that_is_left_out_keeps_its_place_and_is_no_test(api):
    result = api.ok(ADJUST, {"method": "bonferroni", "csv": "name,p\na,0.01\na,7\nc,0.02", "exclude_rows": [1]})
    assert (result["adjusted_p_values"], result["n_tests"], result["warnings"]) == ([0.02, None, 0.04], 2, [])
    result = api.ok(ADJUST, {"method": "bonferroni", "csv": "GeneA 0.5\nGeneB\nGeneC 0.04"})
    assert (result["adjusted_p_values"], len(result["warnings"])) == ([1, None, 0.08], 1)


def test_a_data_frame_is_labelled_by_its_index_and_may_hold_p_values_as_text(api):
    frame = pd.DataFrame({"estimate": [1.5, 0.2], "p": ["<0.001", "0.6"]}, index=["weight", "power"])
    result = api.upload(ADJUST, frame.to_parquet(), method="holm").json()
    assert (result["rejected_labels"], result["p_values"]) == (["weight"], [0.001, 0.6])


def test_storey_is_bh_on_a_list_that_was_cut_off(api):
    p = [step / 100 for step in range(1, 41)]
    storey, bh = (api.ok(ADJUST, {"method": method, "p_values": p}) for method in ("storey", "bh"))
    assert (storey["pi0"], storey["adjusted_p_values"]) == (1, bh["adjusted_p_values"])
    assert [warning["code"] for warning in storey["warnings"]] == ["no_large_p_values"]
    with_the_rest = api.ok(ADJUST, {"method": "storey", "p_values": p, "tests": 50})
    assert (with_the_rest["pi0"], with_the_rest["warnings"]) == (11 / 25, [])


def adjusted(api, text, **options):
    return api.ok(ADJUST, {"method": "bonferroni", "csv": text} | options)


def test_a_lone_column_with_another_name_is_asked_about(api):
    assert api.refused(ADJUST, {"method": "bh", "csv": "metric,lift\na,0.03\nb,0.01"})["code"] == "which_column"


def test_each_statistic_has_the_df_beside_it(api):
    answer = adjusted(api, "metric,t,df\na,2.5,4\nb,,\nc,-2.4**,6")
    assert answer["p_values"][::2] == pytest.approx(2 * stats.t.sf([2.5, 2.4], [4, 6]))
    assert (answer["critical_value"], answer["label_column"]) == (None, "metric")
    named = adjusted(api, "t,n\n2.5,4\n2.4,4", statistic_column="t", df_column="n")
    assert named["critical_value"] == pytest.approx(stats.t.isf(0.0125, 4))
    assert "needs its df" in api.refused(ADJUST, {"method": "bh", "csv": "t,df\n2.5,4\n2.4,"})["detail"]


def test_a_repeated_name_is_still_a_label(api):
    answer = adjusted(api, "row,gene,change,p\n1,ab,1.2,0.001\n2,cd,0.4,0.5\n3,cd,-2.1,0.002\n4,ef,0.7,0.9")
    assert (answer["label_column"], answer["rejected_labels"]) == ("gene", ["ab", "cd"])


@pytest.mark.parametrize(
    ("text", "p"),
    [
        ("p\n0.2\n\n0.001\n0.1\n", [0.2, None, 0.001, 0.1]),
        ("p\n\n0.2\n0.1", [None, 0.2, 0.1]),
        ("name,p\na,0.2\n\nb,0.1", [0.2, None, 0.1]),
        ("p\n\n0.2\n\n0.001\n\n0.1\n\n", [0.2, 0.001, 0.1]),
        ("p\n0.001***\n<0.01 **\n>0.9999\n>0.05", [0.001, 0.01, 0.9999, 1]),
    ],
)
def test_each_line_keeps_its_place_and_its_value(api, text, p):
    assert adjusted(api, text)["p_values"] == p
