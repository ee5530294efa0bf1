# Counting words
from collections import Counter

text = "a list of lists is a list and a sum of sums is a sum"
counts = Counter(text.split())
for word, count in counts.most_common(4):
    print(f"{word:<6}{'#' * count}")
