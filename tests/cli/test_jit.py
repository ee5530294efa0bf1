"""What the JIT compiles, removes and gives up, as its own dumps tell. No test here reads a clock."""

import os
import re
import unittest

from support import CliTest, needs_library


@unittest.skipUnless(os.uname().machine == "x86_64", "needs the JIT")
class Compiling(CliTest):
    def run_program(self, source, *flags, dump=""):
        program = self.write("program.py", source)
        return self.eml("run", "--engine=native", "--jit=on", *flags, program, env={"EML_JIT_DUMP": dump})

    def test_a_hot_loop_is_compiled_and_a_cold_one_is_not(self):
        source = """
            def count(n):
                total = 0
                for i in range(n):
                    total += i
                return total
            print(count(ROUNDS))
        """
        hot = self.run_program(source.replace("ROUNDS", "100000"), "--dump-ir")
        self.assertEqual(hot.stdout, "4999950000\n")
        self.assertIn("== loop in count", hot.stderr)
        self.assertNotIn("Call", hot.stderr)
        self.assertEqual(self.run_program(source.replace("ROUNDS", "10"), "--dump-ir").stderr, "")

    def test_an_allocation_is_removed_and_rebuilt_at_an_exit(self):
        source = """
            class Pair:
                def __init__(self, left, right):
                    self.left, self.right = left, right
            def work():
                for i in range(20000):
                    pair = Pair(i, (i, 0.5))
                    same = pair
                    if pair.left == 19000:
                        print(vars(pair), pair is same)
                    del pair, same
            work()
        """
        done = self.run_program(source, "--dump-ir")
        self.assertEqual(done.stdout, "{'left': 19000, 'right': (19000, 0.5)} True\n")
        self.assertNotIn("New", done.stderr)
        self.assertRegex(done.stderr, r"=instance\{v\d+, tuple\{")

    def test_the_dump_shows_a_float_that_is_never_boxed(self):
        source = """
            def work():
                for i in range(20000):
                    pair = (i / 2, i)
                    if pair[1] < 0:
                        print(pair)
                    del pair
            work()
        """
        self.assertIn("tuple{Box{", self.run_program(source, "--dump-ir").stderr)

    def test_a_quiet_handler_is_compiled_and_its_exception_is_never_made(self):
        source = """
            def checked(n):
                if n % 3 == 0:
                    raise ValueError(n)
                return n
            def work(table):
                total = 0
                for i in range(90000):
                    try:
                        total += checked(i)
                    except ValueError:
                        total -= 1
                    try:
                        total += table[i % 2]
                    except KeyError:
                        continue
                return total
            print(work({0: 1}))
        """
        done = self.run_program(source, "--dump-ir")
        self.assertEqual(done.stdout, "2700015000\n")
        self.assertNotRegex(done.stderr.split("== loop in work")[-1], "New|Call")
        self.assertNotIn("keeps leaving", self.run_program(source, dump="log").stderr)

    def test_a_function_that_mostly_raises_is_left_to_the_interpreter_until_that_stops(self):
        source = """
            def fail(fails):
                if fails:
                    raise KeyError
            for fails in [True] * 10000 + [False] * CALM_CALLS:
                try:
                    list(map(fail, [fails]))
                except KeyError as error:
                    str(error)
        """
        raising = self.run_program(source.replace("CALM_CALLS", "0"), dump="log").stderr
        self.assertIn("put off call of fail", raising)
        self.assertNotIn("compiled call of fail", raising)
        calm = self.run_program(source.replace("CALM_CALLS", "120000"), dump="log").stderr
        self.assertIn("compiled call of fail", calm)

    def test_a_generator_expression_in_sum_becomes_a_plain_loop(self):
        source = """
            def total(n, scale):
                return sum(i * scale for i in range(n))
            print(sum(map(total, [4] * 5000, [3] * 5000)))
        """
        done = self.run_program(source, "--dump-ir")
        self.assertEqual(done.stdout, "90000\n")
        unit = done.stderr.split("== call of total at 0")[-1].split("==")[0]
        self.assertIn("loop", unit)
        self.assertNotRegex(unit, "New|Call")

    def last_unit(self, source, output):
        done = self.run_program(source, "--dump-ir")
        self.assertEqual(done.stdout, output)
        return done.stderr.split("== ")[-1]

    def test_the_pairs_of_zip_and_enumerate_are_never_made(self):
        source = """
            items = list(range(9000))
            print(max(i + x * y for i, (x, y) in enumerate(zip(items, reversed(items)))))
        """
        unit = self.last_unit(source, "20250000\n")
        self.assertNotIn("New", unit)
        self.assertEqual(re.findall(r"Call (\S+)", unit), ["rt::next_item"], "it is called only at the end")

    def test_a_long_list_of_bools_has_a_byte_for_each(self):
        source = """
            def mark(flags):
                for i in range(1, len(flags)):
                    flags[i] = not flags[i - 1]
                return flags[-1]
            print(mark([False] * 20000))
        """
        unit = self.last_unit(source, "True\n")
        self.assertIn("Store bytes", unit)
        self.assertNotIn("Call", unit)

    def test_a_count_in_a_defaultdict_looks_for_its_key_once_if_that_is_there(self):
        source = """
            from collections import defaultdict
            def count(counts):
                for i in range(9000):
                    counts[i // 3] += 1
                return len(counts)
            print(count(defaultdict(int)))
        """
        unit = self.last_unit(source, "3000\n")
        self.assertEqual(unit.count("Find"), 2, "the second follows __missing__")
        self.assertRegex(unit, r"word = Phi")

    def test_a_loop_over_globals_leaves_memory_alone(self):
        source = """
            total = 0.0
            for i in range(100000):
                total += i * 0.5
            print(total)
        """
        done = self.run_program(source, "--dump-ir")
        self.assertEqual(done.stdout, "2499975000.0\n")
        self.assertNotRegex(done.stderr.split(": loop")[-1].split("Jump")[0], "Store|Exchange|Box")

    def test_a_change_that_keeps_coming_stops_being_assumed(self):
        source = """
            class Setting:
                def get(self):
                    return 0
            def work(setting):
                total = 0
                for _ in range(3000):
                    total += setting.get() + LIMIT
                return total
            for LIMIT in range(200):
                Setting.get = lambda self: 1
                result = work(Setting())
            print(result)
        """
        done = self.run_program(source, dump="log")
        self.assertEqual(done.stdout, "600000\n")
        self.assertIn(len(re.findall("compiled loop in work", done.stderr)), range(1, 25))

    def test_a_change_to_another_class_costs_nothing(self):
        source = """
            class Point:
                def get(self):
                    return 1
            def work(point):
                return sum([point.get() for _ in range(3000)])
            for n in range(30):
                class Other:
                    pass
                Other.get = n
                work(Point())
        """
        self.assertEqual(self.run_program(source, dump="log").stderr.count("compiled loop in work"), 1)

    def test_a_huge_function_is_compiled_only_in_part(self):
        body = "".join(f"    x{n % 300} = a + {n}\n" for n in range(20000))
        done = self.run_program(f"def huge(a):\n{body}    return x7\nprint(max(map(huge, range(2600))))\n", dump="log")
        self.assertEqual(done.stdout, f"{2599 + 19807}\n")
        self.assertLess(int(re.search(r"compiled call of huge at 0: (\d+)", done.stderr)[1]), 5000)

    def test_no_page_is_writable_and_executable(self):
        source = """
            for i in range(100000):
                pass
            with open("/proc/self/maps") as maps:
                print(*sorted({line.split()[1] for line in maps if len(line.split()) == 5 and "x" in line.split()[1]}))
        """
        self.assertEqual(self.run_program(source).stdout, "r-xp\n")

    def test_machine_code_is_freed_with_its_code(self):
        source = """
            def executable_bytes():
                with open("/proc/self/maps") as maps:
                    spans = [line.split()[0].split("-") for line in maps if line.split()[1:5] == ["r-xp", *UNNAMED]]
                return sum(int(end, 16) - int(start, 16) for start, end in spans)
            UNNAMED = ["00000000", "00:00", "0"]
            sizes = []
            for n in range(200):
                exec(f"def work(t):\\n for i in range(2000): t = (t * 3 + i) % {n + 5}\\nwork(1)\\ndel work", {})
                sizes.append(executable_bytes())
            print(sizes[-1] - sizes[10] < 16384)
        """
        done = self.run_program(source, dump="log")
        self.assertEqual(done.stdout, "True\n")
        self.assertEqual(done.stderr.count("compiled loop in work"), 200)

    @needs_library
    def test_dead_functions_do_not_pile_up_with_their_machine_code(self):
        source = """
            import weakref
            body = "".join(f"  t = (t * 3 + i) % {n + 5}\\n" for n in range(60))
            alive, most = set(), 0
            for _ in range(400):
                space = {}
                exec(f"def work(t):\\n for i in range(1400):\\n{body}work(1)", space)
                alive.add(weakref.ref(space["work"], alive.remove))
                most = max(most, len(alive))
            print(most < 300)
        """
        self.assertEqual(self.run_program(source).stdout, "True\n")

    def test_an_unknown_pass_is_refused(self):
        done = self.eml("run", self.write("a.py", "pass\n"), env={"EML_JIT_DUMP": "nonsense"}, status=1)
        self.assertIn("EML_JIT_DUMP must be", done.stderr)


if __name__ == "__main__":
    unittest.main()
