from dataclasses import dataclass, field, replace

import pytest

from holdover.light import light_dataclass


@pytest.mark.parametrize("decorator", [dataclass, light_dataclass])
def test_a_light_dataclass_behaves_as_a_plain_one(decorator):
    @decorator
    class Point:
        x: int
        names: list[str] = field(default_factory=list)
        hidden: str = field(default="", repr=False, compare=False)

    assert Point(1, ["a"]) == Point(1, ["a"], "other")
    assert Point(1) != replace(Point(1), x=2)
    assert Point(1) != (1, [])
    assert repr(Point(1, ["a"], "secret")).endswith("Point(x=1, names=['a'])")
    with pytest.raises(TypeError, match="unhashable"):
        hash(Point(1))
