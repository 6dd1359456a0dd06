// A libFuzzer entry. test_compiler drives it from a seed; docs/porting-direct-launch.md says how to
// run it under libFuzzer.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "compiler/rewrite.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  const std::string text = hostcore::tools::rewrite_source(source, true).text;
  const bool keeps_lines = std::ranges::count(text, '\n') == std::ranges::count(source, '\n');
  const bool has_dialect = std::ranges::any_of(
      std::initializer_list<const char*>{"<", "__", "aicore", "extern", "g_coreType"},
      [&](const char* sign) { return source.find(sign) != std::string_view::npos; });
  if (!keeps_lines || (!has_dialect && text != source)) std::abort();
  return 0;
}
