"""Which input of the network each feature of some joined encoders becomes."""

from collections.abc import Sequence

from lsopt.interfaces.encoder import Encoder


def feature_columns(encoders: Sequence[Encoder]) -> tuple[list[str], list[list[int | None]]]:
    """The names of the inputs, and for each feature of each encoder its input, or None if it is a repeat.

    A name that several different features have is numbered from its second use on: `name#2`.
    """
    names: list[str] = []
    columns: list[list[int | None]] = []
    shared: set[str] = set()
    for position, encoder in enumerate(encoders):
        repeated = any(_same(encoder, earlier) for earlier in encoders[:position])
        columns.append([])
        for feature in encoder.features:
            if repeated or (feature in encoder.shared_features and feature in shared):
                columns[-1].append(None)
                continue
            columns[-1].append(len(names))
            uses = 1 + sum(name.partition("#")[0] == feature for name in names)
            names.append(feature if uses == 1 else f"{feature}#{uses}")
        shared.update(encoder.shared_features)
    return names, columns


def _same(first: Encoder, second: Encoder) -> bool:
    """Objects that hold more than their options may differ in what no spec shows."""
    only_options = vars(first).keys() | vars(second).keys() <= first.options.keys()
    return first is second or (type(first) is type(second) and only_options and first.spec == second.spec)
