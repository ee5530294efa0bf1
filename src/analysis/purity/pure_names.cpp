#include "analysis/purity/pure_names.h"

#include <algorithm>
#include <array>

namespace eml {
namespace {

struct PureModule {
  std::string_view name;
  std::string_view functions;  // between spaces; empty for all of them
};

constexpr auto kPureModules = std::to_array<PureModule>({
    {"math", ""},
    {"cmath", ""},
    {"itertools", ""},
    {"fractions", ""},
    {"colorsys", ""},
    {"unicodedata", ""},
    {"textwrap", ""},
    {"keyword", ""},
    {"hashlib", " md5 sha1 sha224 sha256 sha384 sha512 sha3_256 sha3_512 blake2b blake2s "},
    {"base64", " b16encode b16decode b32encode b32decode b64encode b64decode urlsafe_b64encode urlsafe_b64decode "},
    {"bisect", " bisect bisect_left bisect_right "},
    {"collections", " Counter OrderedDict defaultdict deque namedtuple "},
    {"copy", " copy deepcopy "},
    {"dataclasses", " asdict astuple replace "},
    {"datetime", " date datetime time timedelta timezone "},
    {"decimal", " Decimal "},
    {"functools", " reduce partial cmp_to_key "},
    {"heapq", " merge nlargest nsmallest "},
    {"json", " dumps loads "},
    {"operator",
     " abs add and_ attrgetter concat contains eq floordiv ge getitem gt index invert itemgetter le lshift lt mod mul "
     "ne"
     " neg not_ or_ pos pow rshift sub truediv truth xor "},
    {"os.path", " basename dirname join normpath split splitext "},
    {"re", " compile escape findall finditer fullmatch match search split sub subn "},
    {"statistics",
     " correlation covariance fmean geometric_mean harmonic_mean mean median median_high median_low mode multimode"
     " pstdev pvariance quantiles stdev variance "},
    {"string", " capwords "},
    {"struct", " calcsize pack unpack unpack_from "},
    {"typing", " cast "},
    {"zlib", " adler32 compress crc32 decompress "},
});

// Builtins, then the names that EML 1.0 takes for effects whatever they are.
constexpr std::string_view kImpureGlobals =
    " print open input eval exec setattr delattr next anext breakpoint help exit quit globals __import__"
    " requests write read random randint randrange uniform choice choices sample shuffle getrandbits gauss time"
    " monotonic perf_counter sleep now today ";

bool has_word(std::string_view words, std::string_view word) {
  for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    if (words[at - 1] == ' ' && words[at + word.size()] == ' ') return true;
  }
  return false;
}

}  // namespace

bool is_pure_library_function(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return false;
  const auto* module = std::ranges::find(kPureModules, name.substr(0, dot), &PureModule::name);
  return module != kPureModules.end() &&
         (module->functions.empty() || has_word(module->functions, name.substr(dot + 1)));
}

bool changes_first_argument(std::string_view name) {
  return !name.empty() && has_word(
                              " heapq.heapify heapq.heappop heapq.heappush heapq.heappushpop heapq.heapreplace"
                              " bisect.insort bisect.insort_left bisect.insort_right ",
                              name);
}

bool is_impure_global(std::string_view name) { return has_word(kImpureGlobals, name); }

}  // namespace eml
