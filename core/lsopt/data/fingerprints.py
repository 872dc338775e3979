"""Fingerprints, by which results are matched to instances and to each other.

A fingerprint is 16 characters for an instance's terms, and 8 more if its objective has a constant.
Release 0.1.0 stored only the first 16.
"""

import hashlib

import numpy as np

FINGERPRINT_DTYPE, _TERMS_DTYPE = np.dtype("S24"), np.dtype("S16")


def of_terms(fingerprints: np.ndarray) -> np.ndarray:
    """The part that is equal for instances that differ only by a constant."""
    return fingerprints.astype(_TERMS_DTYPE)


def are_same(new: np.ndarray, stored: np.ndarray) -> bool:
    """Whether two lists name the same instances, as far as the stored one can tell."""
    return np.array_equal(new.astype(stored.dtype), stored)


def digest(fingerprints: np.ndarray) -> str:
    """One fingerprint for an ordered set of instances."""
    return hashlib.sha256(b"".join(fingerprints.tolist())).hexdigest()[:16]
