class Point:
    def __init__(self):
        self.x = 0
        self.y = 1


def step(point):
    point.x = point.x + point.y
    return point.x + point.y


point = Point()


for _ in range(3000):
    step(point)
