// A libFuzzer entry. test_compiler drives it from a seed; to run it under libFuzzer:
//
//   clang++ -std=c++20 -g -fsanitize=fuzzer,address -Itoolchain -Itiling/include
//     tests/toolchain/compiler/fuzz_rewriter.cpp
//     toolchain/compiler/{rewrite,tokens,entries,device_code,launch_stub,process}.cpp
//     -lfmt -ltbb -o fuzz_rewriter
//   ./fuzz_rewriter -max_total_time=60

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "compiler/rewrite.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  const hostcore::tools::RewriteOptions options{.launch_stubs = true,
                                                .knows_side = size % 2 == 0,
                                                .is_host_pass = size % 3 == 0,
                                                .has_other_passes = true};
  const std::string text = rewrite_source(hostcore::tools::Tokens(source), options).text;
  const bool keeps_lines = std::ranges::count(text, '\n') == std::ranges::count(source, '\n');
  const bool has_dialect = std::ranges::any_of(
      std::initializer_list<const char*>{"<", "__", "aicore", "extern", "g_coreType"},
      [&](const char* sign) { return source.find(sign) != std::string_view::npos; });
  if (!keeps_lines || (!has_dialect && text != source)) std::abort();
  return 0;
}
