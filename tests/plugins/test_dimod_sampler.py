"""The dimod Sampler, under dimod's own conformance tests."""

import unittest

import dimod
import dimod.testing
import pytest

from lsopt_plugins.dimod_sampler import LsoptSampler


@dimod.testing.load_sampler_bqm_tests(LsoptSampler)
class TestConformance(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(LsoptSampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_every_read_finds_the_ground_state(vartype):
    bqm = dimod.generators.gnp_random_bqm(list("abcdefghijkl"), 0.6, vartype, random_state=3)
    bqm.add_linear_from({"a": -3.0, "e": -2.5, ("odd", 1): -0.25})
    samples = LsoptSampler().sample(bqm, num_reads=3, seed=1)
    dimod.testing.assert_sampleset_energies(samples, bqm)
    assert samples.record.energy == pytest.approx([dimod.ExactSolver().sample(bqm).first.energy] * 3)


def test_reads_differ_and_a_seed_repeats_them():
    bqm = dimod.generators.ran_r(1, 60, seed=0)
    first, again = (LsoptSampler().sample(bqm, num_reads=2, num_sweeps=1, seed=5).record.sample for _ in "12")
    assert (first == again).all()
    assert (first[0] != first[1]).any()


def test_unknown_and_bad_arguments_do_not_pass_in_silence():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        LsoptSampler().sample_qubo({(0, 1): -1}, beta_range=(1, 2))
    with pytest.raises(ValueError, match="num_reads"):
        LsoptSampler().sample_qubo({(0, 1): -1}, num_reads=0)


def test_initial_states_are_matched_by_label_and_never_worsened():
    bqm = dimod.generators.ran_r(1, 60, seed=0)
    good = LsoptSampler().sample(bqm, seed=0).first
    start = dict(reversed(good.sample.items()))
    samples = LsoptSampler().sample(
        bqm, num_reads=3, num_sweeps=1, initial_states=start, initial_states_generator="tile"
    )
    assert len(samples) == 3
    assert (samples.record.energy <= good.energy).all()
    assert samples.info["timing"].keys() == {"preprocessing_ns", "sampling_ns", "postprocessing_ns"}


def test_the_best_distinct_solutions():
    bqm = dimod.generators.gnp_random_bqm(9, 0.6, "SPIN", random_state=3)
    lowest = sorted(dimod.ExactSolver().sample(bqm).record.energy)[:5]
    assert LsoptSampler().sample(bqm, num_solutions=5).record.energy == pytest.approx(lowest)


def test_an_interrupt_function_ends_the_reads():
    bqm = dimod.generators.ran_r(1, 60, seed=0)
    assert 0 < len(LsoptSampler().sample(bqm, num_reads=5000, interrupt_function=lambda: True)) < 5000
