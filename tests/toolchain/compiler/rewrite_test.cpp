#include "compiler/rewrite.h"

#include <gtest/gtest.h>

#include <random>

#include "compiler/process.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace hostcore::tools {
namespace {

std::string rewritten(const std::string& source, const RewriteOptions& options = {}) {
  return rewrite_source(Tokens(source), options).text;
}

TEST(Rewrite, FindsTheWholeKernelExpression) {
  const std::pair<std::string, std::string> kCases[] = {
      {"f<<<1, nullptr, s>>>(x);", "f"},
      {"f << <1, nullptr, s >> > (x);", "f"},
      {"if (a) ns::f<T, (3 > 2), A<B>><<<n >> 1, 0, s>>>(x);", "ns::f<T, (3 > 2), A<B>>"},
      {"else ::f<<<cast<A<B<C>>>(n), 0, s>>>(x);", "::f"},
      {"{ table[i].f\n<<<1,\n0, s>>>(); }", "table[i].f"},
      {"int n = 1'000; (*p)<<<n, 0, s>>>('\\'');", "(*p)"}};
  for (const auto& [source, kernel] : kCases) {
    const std::string text = rewritten(source);
    EXPECT_TRUE(holds(text, "stream_launch(\"" + kernel + "\", ")) << text;
    EXPECT_FALSE(holds(text, "<<")) << text;
  }
}

TEST(Rewrite, TheHostPassKeepsOnlyTheBodiesThatItMayNeed) {
  const std::string text = rewritten(
      "struct K { __hostcore_device__ K() : a{1}, b(2) { gone(); } };"
      "__hostcore_device__ constexpr int f() { return kept_constant; }"
      "__hostcore_host__ __hostcore_device__ int g() { return kept_for_both; }"
      "__hostcore_entry__ void k(int, float x) { gone(); } int main() { kept_host(); }",
      {.knows_side = true, .is_host_pass = true, .has_other_passes = true});
  EXPECT_FALSE(holds(text, "gone")) << text;
  for (const char* kept : {"a{1}", "kept_constant", "kept_for_both", "kept_host", "decltype(x)>"})
    EXPECT_TRUE(holds(text, kept)) << text;
}

TEST(Rewrite, TheOlderAttributesMarkAFunctionsSides) {
  const std::string text = rewritten(
      "inline [host, aicore] int f() { return kept_first; }"
      "[aicore, host] int g() { return kept_second; } [aicore] int h() { return gone; }",
      {.knows_side = true, .is_host_pass = true});
  EXPECT_TRUE(holds(text, "kept_first") && holds(text, "kept_second")) << text;
  EXPECT_FALSE(holds(text, "gone") || holds(text, "host") || holds(text, "[")) << text;
}

TEST(Rewrite, ACoreRatioDeclaresTheKernelsType) {
  for (const char* source : {"[[bisheng::core_ratio(1,1)]] __hostcore_entry__ void k() {}",
                             "__hostcore_entry__ __attribute__((core_ratio(1,1))) void k() {}"}) {
    const std::string text = rewritten(source);
    EXPECT_TRUE(holds(text, "mark_sides<1,1>") || holds(text, "mark_sides<1, 1>")) << text;
    EXPECT_FALSE(holds(text, "core_ratio") || holds(text, "bisheng")) << text;
  }
}

TEST(Rewrite, AStructOfCxx17StaysAnAggregate) {
  EXPECT_FALSE(holds(rewritten("struct S { int a; inline S() = default; ~S(); };"), "default"));
  for (const char* source :
       {"struct S { S() = default; S(int); };", "struct S { private: S() = default; };",
        "struct S { S() = default; }; struct D : ns::S {};"}) {
    EXPECT_EQ(rewritten(source), source);
  }
}

TEST(Rewrite, PassesDifferForTheHostOnlyOutsideDeviceFunctions) {
  const Tokens first("__hostcore_device__ void f() { a(); } void g() { b(); }");
  EXPECT_FALSE(
      differ_in_host_code(first, Tokens("__hostcore_device__ void f() {} void g() { b(); }")));
  EXPECT_TRUE(
      differ_in_host_code(first, Tokens("__hostcore_device__ void f() { a(); } void g() {}")));
}

TEST(Depfile, GivesBackThePathsThatMakeEscapes) {
  const Words paths{"/a b/c.h", "#1$.h", "plain.h"};
  const ScratchFolder scratch;
  write_build_file(scratch / "x.d", "x.o: " + for_make(paths[0]) + " \\\n  " + for_make(paths[1]) +
                                        " plain.h\nplain.h:\n");
  EXPECT_EQ(read_depfile(scratch / "x.d"), paths);
}

TEST(Rewrite, LeavesLookalikesAlone) {
  for (const char* source :
       {"s = \"f<<<1,2,3>>>(x)\\\"\";", "// f<<<1,2,3>>>(x) \\\n g<<<1,2,3>>>(x)",
        "/* __global__ f<<<1,2,3>>>(x) */", "R\"a()\" f<<<1,2,3>>>(x))a\"",
        "friend S& operator<<<A<B<C>>>(S&);", "a[aicore] = 1;", "f<<<1, 2, 3;",
        "# 1 \"/usr/include/x.h\" 1 3\nf<<<1,2,3>>>(x);", "extern \"C\" double ceil(double);"}) {
    EXPECT_EQ(rewritten(source), source);
  }
}

TEST(Rewrite, ListsDefinedEntriesWithTheirParameters) {
  std::vector<KernelEntry> entries;
  const Tokens tokens(
      "# 7 \"k.cpp\"\n"
      "extern \"C\" __global__ void declared(int);\n"
      "namespace a::b { template <class T> __global__ [aicore] void\n"
      "f(uint8_t* x, Pair<int, T> tiling, unsigned long, int n = g(1, 2)) {} }\n"
      "__global__ __attribute__((noinline)) void g(void) {}");
  for (const EntryDeclaration& found : find_entry_declarations(tokens)) {
    if (found.body_end != Tokens::kNone) entries.push_back(found.entry);
  }
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].scope + entries[0].name, "a::b::f");
  EXPECT_TRUE(entries[0].is_template);
  EXPECT_EQ(entries[0].file + ":" + std::to_string(entries[0].line), "k.cpp:9");
  std::string parameters;
  for (const KernelParameter& parameter : entries[0].parameters) {
    parameters += parameter.type + "=" + parameter.name + (parameter.is_pointer ? "^;" : ";");
  }
  EXPECT_EQ(parameters, "uint8_t*=x^;Pair<int, T>=tiling;unsigned long=;int=n;");
  EXPECT_EQ(entries[1].scope + entries[1].name, "g");
  EXPECT_TRUE(entries[1].parameters.empty());
}

TEST(Rewrite, OnlyEntriesNamedLikeTheCLibraryLoseCLinkage) {
  EXPECT_TRUE(holds(rewritten("extern \"C\" __global__ void sinh(int*) {}"), "\"C++\""));
  EXPECT_FALSE(holds(rewritten("extern \"C\" __global__ void add(int*) {}"), "\"C++\""));
}

TEST(Rewrite, KeepsEveryLineOfRandomText) {
  constexpr const char* kPieces[] = {"<<<",
                                     ">>>(",
                                     "<",
                                     ">",
                                     "(",
                                     ")",
                                     "{",
                                     "}",
                                     "[",
                                     "]",
                                     ";",
                                     ",",
                                     "::",
                                     "f",
                                     " ",
                                     "\n",
                                     "\"",
                                     "'",
                                     "\\",
                                     "R\"(",
                                     "//",
                                     "/*",
                                     "*/",
                                     "*",
                                     "=",
                                     "1",
                                     "#",
                                     "-",
                                     "ceil",
                                     " void ",
                                     "__global__ ",
                                     "[aicore]",
                                     "namespace ",
                                     "extern \"C\" ",
                                     "template ",
                                     "constexpr(",
                                     "g_coreType",
                                     "__hostcore_device__ ",
                                     "__hostcore_mix__",
                                     "if ",
                                     "\n# 3 \"a\\303\" 1 3\n",
                                     "\n# 9 \"b\" 2\n",
                                     "f<<<1,2,3>>>(",
                                     "__global__ void f(int x){"};
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string source;
    for (auto pieces = random() % 30; pieces > 0; --pieces) {
      source += random() % 50 == 0 ? std::string(1, static_cast<char>(random()))
                                   : kPieces[random() % std::size(kPieces)];
    }
    ASSERT_EQ(
        LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(source.data()), source.size()),
        0);
  }
}

}  // namespace
}  // namespace hostcore::tools
