"""What a look-up says about its answer, and about a request that it refuses."""

from urllib.parse import urlencode

import pytest

from statbook_kit.errors import InputError
from tables_api.core.distributions import critical_value, p_value
from tables_api.core.distributions.registry import FAMILIES
from tables_api.core.multiple_testing import adjust
from tables_api.core.tables.compute import table

VALUE, P = "/v1/critical-value?distribution=", "/v1/p-value?distribution="


@pytest.mark.parametrize(
    ("path", "headline", "words"),
    [
        (VALUE + "t&df=14", "2.14479", "at the 5% level rejects the null hypothesis when the statistic is below -2.1"),
        (VALUE + "normal&tests=5&tail=upper", "2.32635", "at the 1% level"),
        (VALUE + "wilcoxon&n=10", "8 and 47", "8 or less, or 47 or more"),
        (VALUE + "durbin-watson&n=30&k=2", "dL = 1.28374, dU = 1.56661", "below 1.28374 shows positive"),
        (VALUE + "durbin-watson&n=30&k=2&tail=upper", "4 − dU = 2.43339, 4 − dL", "above 2.71626 shows neg"),
        (P + "durbin-watson&n=30&k=2&statistic=1.28373", "p from 0.006", "inconclusive"),
        (VALUE + "tolerance&n=10", "3.39343", "With 95% confidence, at least 95% of a normal population lies within"),
        (VALUE + "grubbs&n=10", "2.28995", "an outlier when G is above 2.28995"),
        (VALUE + "grubbs&n=10&tail=upper", "2.17607", "the end that was chosen in advance"),
        (VALUE + "cochran&groups=2&df=1&alpha=0.0001", "0.99999999", "above 0.99999999"),
        (P + "dixon&n=10&statistic=0.9999999999999", "p = 3", "reaches 0.9999999999999"),
        (P + "grubbs&n=30&statistic=2.5", "p ≤ 0.2", "at most 0.2"),
        (P + "normal&statistic=-5&tail=upper", "p = 0.999999713", "probability 0.999999713"),
        (P + "poisson&mean=1&statistic=4", "p = 0.03798", "twice the smaller"),
        (P + "chi2&df=3&statistic=9&tail=two-sided", "p = 0.05858", "twice the smaller"),
        (P + "kolmogorov-smirnov&n=10&statistic=0.3", "p = 0.2705", "of 0.3 or more"),
        (P + "qlr&restrictions=3&statistic=900", "p < 1e-30", "below 1e-30"),
        (P + "chi2&df=1&statistic=1500", "p = 10^(-327.4073)", "of 1500 or more"),
    ],
)
def test_an_answer_is_explained_on_request(api, path, headline, words):
    plain, explained = api.ok(path), api.ok(f"{path}&explain=true")
    assert explained.pop("headline").startswith(headline)
    assert words in explained.pop("explanation")
    assert explained == plain


def test_every_family_explains_both_look_ups(api):
    for entry in api.ok("/v1/tables")["distributions"]:
        for tail in entry["tails"]:
            examples = {each["name"]: each["example"] for each in entry["parameters"]}
            query = f"{entry['name']}&{urlencode(examples)}&tail={tail}&explain=true"
            for path in (VALUE + query, f"{P}{query}&statistic={entry['example_statistic']}"):
                text = api.ok(path)["explanation"]
                assert text.endswith(".")
                assert entry["name"] != "tolerance" or "reject" not in text
                assert "durbin" not in entry["name"] or "inconclusive" in text


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_a_single_answer_prints_as_plain_numbers(family):
    examples = {each.name: each.example for each in family.parameters if each.default is None}
    answers = critical_value(family.name, **examples), p_value(family.name, family.example_statistic, **examples)
    assert "np." not in repr(answers)
    assert "array" not in repr(answers)


def test_tables_and_distributions_come_group_by_group(api):
    for kind, count in (("tables", 6), ("distributions", 5)):
        groups = [entry["group"] for entry in api.ok("/v1/tables")[kind]]
        assert groups == sorted(groups, key=groups.index)
        assert len(set(groups)) == count


def test_names_may_be_in_any_letter_case(api):
    assert api.ok(VALUE + "F&df1=2&df2=10") == api.ok(VALUE + "f&df1=2&df2=10")
    assert api.ok("/v1/tables/Mandel-H") == api.ok("/v1/tables/mandel-h")
    assert api.ok("/v1/multiple-testing/thresholds?method=BH&tests=2")["p_thresholds"] == [0.025, 0.05]
    assert (table("CHI2").name, critical_value("T", df=3)) == ("chi2", critical_value("t", df=3))


@pytest.mark.parametrize(
    ("given", "meant"), [("z", "normal"), ("Chi-Square", "chi2"), ("tukey", "studentized-range"), ("grubs", "grubbs")]
)
def test_another_name_is_answered_with_ours(api, given, meant):
    problem = api.refused(VALUE + given)
    assert (problem["code"], problem["remedies"][0]["fields"]) == ("unknown_name", {"distribution": meant})
    assert f"Did you mean {meant}?" in api.refused(f"/v1/tables/{given}", status=404)["detail"]
    for call in (critical_value, table):
        with pytest.raises(InputError, match=f"Did you mean {meant}"):
            call(given)


def test_remedies_mend_a_name_and_a_tail(api):
    with pytest.raises(InputError, match="Did you mean bh"):
        adjust("fdr", [0.1])
    answers = api.remedied("/v1/multiple-testing/adjust", {"method": "fdr", "p_values": [0.1]}, "unknown_name")
    body = {"distribution": "grubbs", "n": [9], "tail": "lower"}
    answers += api.remedied("/v1/critical-values", body, "not_applicable")
    assert [answer.status_code for answer in answers] == [200] * 3


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        (VALUE + "t&n=10", "not_applicable", "which needs df (degrees of freedom)"),
        (VALUE + "normal&df=10", "not_applicable", "takes no parameters"),
        ("/v1/tables/cochran?n=10", "not_applicable", "takes groups"),
        ("/v1/multiple-testing/thresholds?method=Hommel&tests=3", "not_applicable", "depend on the data"),
        (VALUE + "f", "invalid_request", "needs df1 (numerator degrees of freedom) and df2"),
        (VALUE + "dixon&n=5.5", "invalid_request", "whole number"),
        (VALUE + "dixon&n=101", "outside_known_range", "from 3 to 100"),
        (VALUE + "tolerance&n=9&coverage=95", "outside_known_range", "from 0.5 to 0.999999999"),
        (VALUE + "grubbs&n=9&alpha=0.95", "outside_known_range", "to 0.5"),
        (VALUE + "t&df=0.1&alpha=1e-200", "beyond_double", "for a double"),
        (VALUE + "dixon&n=5&ratio=r22", "no_such_value", "at least 6"),
        (VALUE + "binomial&n=5", "no_such_value", "more trials"),
        (VALUE + "poisson&mean=1&tail=lower", "no_such_value", "count of 0"),
        (P + "grubbs&n=5&statistic=1.8", "impossible_statistic", "(n − 1)/√n"),
        (P + "grubbs&n=5&statistic=0.4", "impossible_statistic", "1/√n"),
        (P + "dixon&n=5&statistic=1.1", "impossible_statistic", "from 0 to 1"),
        (P + "cochran&groups=4&df=2&statistic=0.2", "impossible_statistic", "1/g"),
        (P + "mandel-h&groups=4&statistic=-1.6", "impossible_statistic", "at most"),
        (P + "mandel-k&groups=4&df=2&statistic=2.1", "impossible_statistic", "√g"),
        (P + "tolerance&n=5&statistic=-2", "impossible_statistic", "positive"),
        (P + "kolmogorov-smirnov&n=5&statistic=0.09", "impossible_statistic", "1/(2n)"),
        (P + "binomial&n=5&statistic=6", "impossible_statistic", "0 to n"),
        (P + "poisson&mean=5&statistic=2.5", "impossible_statistic", "whole number"),
    ],
)
def test_a_refusal_has_its_code_and_says_why(api, path, code, words):
    problem = api.refused(path)
    assert problem["code"] == code
    assert words in problem["detail"]
