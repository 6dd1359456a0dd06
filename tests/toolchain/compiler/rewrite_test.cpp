#include "compiler/rewrite.h"

#include <gtest/gtest.h>

#include <random>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace hostcore::tools {
namespace {

bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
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
    const std::string text = rewrite_source(source).text;
    EXPECT_TRUE(holds(text, "StreamLaunch(\"" + kernel + "\", ")) << text;
    EXPECT_FALSE(holds(text, "<<")) << text;
  }
}

TEST(Rewrite, GivesEachCoreOnlyTheKernelsMutableVariables) {
  const RewrittenSource result = rewrite_source(
      "namespace n { int own = 1, other[2]; const int fixed = 2; int both; int host; }"
      "struct K { static int member; static int f(); }; int K::member = 0;"
      "int K::f() { static Q<A, 1> calls; static constexpr int c = 1; both += 1; return fixed; }"
      "__global__ void k() { other[0] = K::f(); }"
      "int main() { static int runs; return host + both; }");
  for (const char* own : {"int own", "static int member", "int K::member", "static Q"})
    EXPECT_TRUE(holds(result.text, std::string("thread_local ") + own)) << own;
  for (const char* left :
       {"const", "int both", "int host", "static int f", "static int runs", "static constexpr"})
    EXPECT_FALSE(holds(result.text, std::string("thread_local ") + left)) << left;
  EXPECT_TRUE(holds(result.warnings, "share `both`")) << result.warnings;
}

TEST(Rewrite, TakesNoOtherDeclarationForAVariable) {
  for (const std::string declaration :
       {"typedef struct { int a; } __attribute__((packed)) X, *P;", "const int X = T{1}.a * Y;",
        "template <class T> struct X { static int n; }; template <class T> int X<T>::n = 0;",
        "struct X { X() : a{1}, b{2} {} static int f(int a = 1); };", "using X = int[2];",
        "enum class X : int { Y, Z };", "constexpr C X{1, 2};", "extern int X;"}) {
    const std::string text = rewrite_source(declaration + "__global__ void k() { X, Y, P; }").text;
    EXPECT_FALSE(holds(text, "thread_local")) << text;
  }
}

TEST(Rewrite, ExpectsAMatmulOnlyInTheEntryThatReachesOne) {
  const std::string text =
      rewrite_source(
          "struct A { void Run(); }; void A::Run() { register_matmuls(); }"
          "struct B { void Run(); }; void B::Run() {}"
          "__global__ void a() { A().Run(); } __global__ void b() { B().Run(); }")
          .text;
  EXPECT_TRUE(holds(text, "expect_matmul(); A()")) << text;
  EXPECT_TRUE(holds(text, "{ B()")) << text;
}

TEST(Rewrite, LeavesLookalikesAlone) {
  for (const char* source :
       {"s = \"f<<<1,2,3>>>(x)\\\"\";", "// f<<<1,2,3>>>(x) \\\n g<<<1,2,3>>>(x)",
        "/* __global__ f<<<1,2,3>>>(x) */", "R\"a()\" f<<<1,2,3>>>(x))a\"",
        "friend S& operator<<<A<B<C>>>(S&);", "a[aicore] = 1;", "f<<<1, 2, 3;",
        "# 1 \"/usr/include/x.h\" 1 3\nf<<<1,2,3>>>(x);", "extern \"C\" double ceil(double);"}) {
    EXPECT_EQ(rewrite_source(source).text, source);
  }
}

TEST(Rewrite, ListsDefinedEntriesWithTheirParameters) {
  const auto entries =
      rewrite_source(
          "# 7 \"k.cpp\"\n"
          "extern \"C\" __global__ void declared(int);\n"
          "namespace a::b { template <class T> __global__ [aicore] void\n"
          "f(uint8_t* x, Pair<int, T> tiling, unsigned long, int n = g(1, 2)) {} }\n"
          "__global__ __attribute__((noinline)) void g(void) {}")
          .entries;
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
  EXPECT_TRUE(holds(rewrite_source("extern \"C\" __global__ void sinh(int*) {}").text, "\"C++\""));
  EXPECT_FALSE(holds(rewrite_source("extern \"C\" __global__ void add(int*) {}").text, "\"C++\""));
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
                                     "Mmad ",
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
