import copy
import dataclasses


@dataclasses.dataclass(slots=True)
class Point:
    x: int


point = Point(1)
print(hasattr(point, "__dict__"), hasattr(point, "__weakref__"), "__dict__" in vars(Point), copy.deepcopy(point))
