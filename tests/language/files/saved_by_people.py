import csv
import json

ROWS = 'name,note\nZoë,"two\nlines"\nBo,3'
for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16"):
    for ending in ("\n", "\r\n", "\r"):
        with open("table.csv", "w", encoding=encoding, newline=ending) as file:
            file.write(ROWS)
        with open("table.csv", encoding=encoding) as file:
            translated = list(csv.DictReader(file))
        with open("table.csv", encoding=encoding, newline="") as file:
            print(json.dumps(translated), list(csv.reader(file))[1])

try:
    open("table.csv").read()
except UnicodeDecodeError as error:
    print(error)
