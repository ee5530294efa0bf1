class Interval:
    def __init__(self, low, high):
        self.low = low
        self.high = high


def ends(interval):
    return interval.low, interval.high


def span(low, high):
    first, last = ends(Interval(low, high))
    return (lambda: last - first)()


for _ in range(3000):
    span(1, 5)
