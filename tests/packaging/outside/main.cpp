// Uses the installed package as another project would.
#include <eml/eml.h>
#include <gmp.h>

#include <cstdio>
#include <thread>

namespace {

int failures = 0;

void expect(const char* what, bool holds) {
  if (holds) return;
  std::printf("FAIL %s\n", what);
  ++failures;
}

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

int main() {
  expect("translate", eml::translate("x^+2\nx^0\n").text == "x = 2\nprint(x)\n");
  expect("translate_python", eml::translate_python("x = 2\nprint(x)\n").text == "x^+2\nx^0\n");
  const eml::Translated broken = eml::translate("1^0\nx = 5\n");
  expect("diagnostics", !broken.ok && broken.messages.at(0).code == "E_PARSE" && broken.messages.at(0).line == 2);

  eml::Settings settings;
  settings.arguments = {"7"};
  expect("run", eml::run("import sys\nΣ(i, i in [1:int(sys.argv[1])]) => x\nx^0\n", settings).output == "28\n");
  expect("each run starts afresh", contains(eml::run("x^0\n").errors, "NameError"));
  expect("status", eml::run("import sys\nsys.exit(3)\n").status == 3);
  expect("no files", contains(eml::run("open('anything')\n").errors, "PermissionError"));
  for (const std::string attempt :
       {"posix.listdir('/')", "posix.fork()", "_socket.socket()", "_eml.load_code('/a.py')"}) {
    expect(attempt.c_str(),
           contains(eml::run("import _eml, _socket, posix\n" + attempt + "\n").errors, "PermissionError"));
  }
  expect("no Python", contains(eml::run("import numpy\n").errors, "module numpy"));
  settings.max_steps = 1000;
  expect("step limit", contains(eml::run("while True:\n    pass\n", settings).errors, "StepLimitExceeded"));
  expect("trace", contains(eml::trace_run("5 => x\n").events, R"("name":"x","value":"5")"));
  expect("trace of an error", contains(eml::trace_run("x = 5\n").events, "eml:compile:error"));

  mpz_t own;
  mpz_init_set_ui(own, 1);
  expect("large numbers", eml::run("print(len(str(pow(7, 500) // pow(3, 100))))\n").output == "375\n");
  mpz_mul_2exp(own, own, 100000);
  expect("the host's own GMP numbers", mpz_sizeinbase(own, 2) == 100001);
  mpz_clear(own);

  for (int round = 0; round < 50; ++round) {
    std::string output;
    std::thread([&] {
      output = eml::run("import seams\nseams.batch_sweep(sorted, [2, 1]).first_correct^0\n").output;
    }).join();
    expect("a bundled module, again and from another thread", output == "2\n");
  }
  return failures;
}
