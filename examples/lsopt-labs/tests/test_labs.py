import pytest

import lsopt


@pytest.mark.parametrize("spec", ["labs:n=12", "epsilon-greedy"])
def test_it_conforms(spec):
    lsopt.testing.assert_conforms(spec)


def test_tabu_search_finds_the_barker_sequence_of_length_13():
    result = lsopt.evaluate("tabu:tenure=3", "labs:n=13", test_instances=1, steps=1000)
    assert result.scores.max() == -6  # six sidelobes of height 1
