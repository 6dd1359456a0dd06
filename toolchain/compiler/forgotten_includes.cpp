#include "compiler/forgotten_includes.h"

#include <dlfcn.h>

#include <algorithm>
#include <set>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

bool is_in_maths_library(std::string_view name) {
  static void* const library = dlopen("libm.so.6", RTLD_LAZY);
  // The search goes on into libc.
  const void* function = dlsym(library, std::string(name).c_str());
  Dl_info place{};
  return function != nullptr && dladdr(function, &place) != 0 && holds(place.dli_fname, "libm");
}

bool uses_maths(const Tokens& tokens) {
  std::set<std::string_view> names;
  for (Index i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i];
    if (!tokens.is_word(i) || tokens[i + 1] == "=" || tokens[i - 1] == ".") continue;
    if (word.starts_with("M_PI") || word.starts_with("HUGE_VAL") || word.starts_with("FP_") ||
        tokens.is_one_of(
            i, {"INFINITY", "NAN",        "M_E",         "M_LN2",    "M_LN10", "M_LOG2E",
                "M_LOG10E", "M_SQRT2",    "M_SQRT1_2",   "M_1_PI",   "M_2_PI", "M_2_SQRTPI",
                "float_t",  "double_t",   "isfinite",    "isnormal", "isnan",  "isinf",
                "signbit",  "fpclassify", "isunordered", "lerp"})) {
      return true;
    }
    // y1 and gamma are far more often variables.
    if (tokens[i + 1] == "(" || (word.size() > 2 && word != "gamma")) names.insert(word);
  }
  return std::ranges::any_of(names, is_in_maths_library);
}

}  // namespace

Words forgotten_includes(const Tokens& tokens) {
  constexpr std::pair<std::string_view, const char*> kHeaders[] = {
      {"cout", "iostream"},  {"cerr", "iostream"},    {"string", "string"},
      {"vector", "vector"},  {"array", "array"},      {"function", "functional"},
      {"min", "algorithm"},  {"max", "algorithm"},    {"sort", "algorithm"},
      {"copy", "algorithm"}, {"equal", "algorithm"},  {"fill_n", "algorithm"},
      {"fill", "algorithm"}, {"distance", "iterator"}};
  const auto has_file = [&](const std::string& name) {
    return std::ranges::any_of(tokens.files(),
                               [&](const std::string& file) { return file.ends_with("/" + name); });
  };
  if (!has_file("kernel_operator.h")) return {};
  std::set<std::string> wanted;
  std::set<std::string> clashing;
  if (!has_file("cmath") && uses_maths(tokens)) wanted.insert("cmath");
  for (Index i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i];
    for (const auto& [name, header] : kHeaders) {
      if (word == name && tokens[i - 2] == "std") wanted.insert(header);
    }
    if (word == "memcpy" || word == "memset") wanted.insert("cstring");
    // A macro's name that is still there is forgotten or, if it is given a value, the kernel's own.
    if (tokens.is_one_of(i, {"INT_MAX", "INT_MIN", "UINT_MAX", "FLT_MAX", "FLT_MIN"})) {
      (tokens.is_one_of(i + 1, {"=", "{", "("}) && tokens[i + 2] != "=" ? clashing : wanted)
          .insert(word.starts_with("FLT") ? "cfloat" : "climits");
    }
    if (tokens.is_one_of(i, {"INFINITY", "NAN", "M_PI"}) && tokens[i + 1] == "=" &&
        tokens[i + 2] != "=") {
      clashing.insert("cmath");
    }
  }
  Words flags;
  for (const std::string& header : wanted) {
    if (!clashing.contains(header) && !has_file(header)) flags = flags + Words{"-include", header};
  }
  return flags;
}

}  // namespace hostcore::tools
