# No thread sees a module that another is still running, and two that import each other's do not deadlock.
import os, sys, threading

sys.path.append(os.getcwd())
sys.meeting = threading.Barrier(2)
for name, text in {
    "slow": "import time\nprint('runs once')\ntime.sleep(0.02)\nready = True",
    "left": "import sys\nsys.meeting.wait()\nimport right\nready = True",
    "right": "import sys\nsys.meeting.wait()\nimport left\nready = True",
}.items():
    with open(name + ".py", "w") as file:
        file.write(text)

seen = []
threads = [
    threading.Thread(target=lambda name: seen.append(__import__(name).ready), args=[name])
    for name in ["slow", "slow", "slow", "left", "right"]
]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(seen)
