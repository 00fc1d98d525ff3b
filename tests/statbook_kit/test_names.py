import pickle

import pytest

from statbook_kit.errors import InputError, Remedy
from statbook_kit.names import Names, choose_name

KNOWN, ALIASES = ("normal", "f", "chi2", "mandel-h"), {"z": "normal", "chi-square": "chi2", "tukey": "elsewhere"}


def refusal(given, *where):
    with pytest.raises(InputError) as caught:
        choose_name(given, KNOWN, ALIASES, *where)
    return caught.value


def test_letter_case_does_not_matter():
    assert choose_name("F", KNOWN, ALIASES, "distribution") == "f"


@pytest.mark.parametrize(
    ("given", "meant"), [("Z", "normal"), ("Chi Squared", "chi2"), ("mandel_h", "mandel-h"), ("nromal", "normal")]
)
def test_another_name_is_refused_with_ours(given, meant):
    error = refusal(given, "distribution")
    assert f"Did you mean {meant}?" in str(error)
    assert (error.code, error.remedies) == ("unknown_name", [Remedy(f"Use {meant}", {"distribution": meant})])


@pytest.mark.parametrize("given", ["tukey", "", None, 3])
def test_a_name_like_none_gets_the_choices(given):
    error = refusal(given, "distribution")
    assert str(error).endswith("not a known name. The choices are normal, f, chi2, mandel-h.")


def test_an_item_of_a_list_has_no_remedy_that_would_replace_the_list():
    assert refusal("z", "methods", 1).remedies == []


def test_an_error_keeps_its_code_between_processes():
    error = pickle.loads(pickle.dumps(refusal("z", "distribution")))
    assert (error.code, error.where, len(error.remedies)) == ("unknown_name", ("distribution",), 1)


@pytest.mark.parametrize(
    ("typed", "code", "meant"), [("incme", "unknown_column", ["income"]), ("AGE", "which_column", ["age", "Age"])]
)
def test_a_column_s_remedies_keep_the_rest_of_the_list(typed, code, meant):
    with pytest.raises(InputError) as caught:
        Names(["price", "income", "age", "Age"]).positions(["price", typed], "features")
    assert caught.value.code == code
    assert [remedy.fields for remedy in caught.value.remedies] == [{"features": ["price", name]} for name in meant]
