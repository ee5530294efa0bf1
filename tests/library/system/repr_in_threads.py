"""Only the thread that is inside a container's repr sees it as "[...]"."""

import threading

first_is_inside = threading.Event()
second_is_inside = threading.Event()


class Gate:
    """Lets the main thread enter after the other, and leave after it too."""

    def __repr__(self):
        if threading.current_thread() is other:
            first_is_inside.set()
            second_is_inside.wait()
        else:
            second_is_inside.set()
            other.join()
        return "gate"


items = [Gate()]
items.append({"all": items})
other = threading.Thread(target=lambda: print("first", repr(items)), daemon=True)
other.start()
first_is_inside.wait()
print("second", repr(items))
print("alone", repr(items))
