#include "project/constants.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace hostcore::tools {
namespace {

class Constants : public ::testing::Test {
 protected:
  Constants() { setenv("HOSTCORE_CACHE", (folder_ / "cache").c_str(), 1); }
  ~Constants() override { unsetenv("HOSTCORE_CACHE"); }

  SourceSet sources_of(const std::string& text) const {
    write_build_file(folder_ / "op.cpp", text);
    return {{folder_ / "op.cpp"}, {}};
  }

  // With `name` set to 7, and without the line that names the original.
  std::string edited(CodeSide side, const std::string& name, const std::string& text) const {
    const SourceSet copy = with_constants(sources_of(text), side, default_chip(), {{name, "7"}});
    const std::string& result = copy.texts().begin()->second;
    return result.starts_with("#line 1 ") ? result.substr(result.find('\n') + 1) : result;
  }

  const ScratchFolder folder_;
};

TEST_F(Constants, AKernelsConstantsChangeInEverySpelling) {
  const std::pair<const char*, const char*> rows[] = {
      {"constexpr int N = 2, M = 3;", "constexpr int N = 7, M = 3;"},
      {"static constexpr int N{f(1, 2)};", "static constexpr int N{7};"},
      {"const uint32_t N = 2; // N = 3;", "const uint32_t N = 7; // N = 3;"},
      {"constexpr int N = 1 +\n2;", "constexpr int N = 7\n;"},
      {"\xEF\xBB\xBF// 1\r\n # define N (2) // two\r\n", "// 1\r\n # define N 7 // two\r\n"}};
  for (const auto& [before, after] : rows) EXPECT_EQ(edited(CodeSide::Kernel, "N", before), after);
}

TEST_F(Constants, AKernelsVariablesAndOpenMacrosStay) {
  for (const char* text :
       {"const int N = tiling.N;", "int N = 2;", "#ifndef N\n#define N 2\n#endif", "// #define N 2",
        "#define N(x) x", "constexpr bool b = N == 2;"}) {
    EXPECT_EQ(edited(CodeSide::Kernel, "N", text), text);
  }
}

TEST_F(Constants, AFieldTakesItsVariableWithIt) {
  EXPECT_EQ(edited(CodeSide::Host, "tile",
                   "int t = min<int>(a, b); t = t / 8 * 8; d.set_tile(t); n = a / t;"),
            "int t = 7; t = 7; d.set_tile(7); n = a / t;");
  EXPECT_EQ(edited(CodeSide::Host, "tile", "int t = a; d->tile = static_cast<short>(t);"),
            "int t = 7; d->tile = 7;");
  EXPECT_EQ(edited(CodeSide::Host, "blockDim", "const int B = 8; c->SetBlockDim(B);"),
            "const int B = 7; c->SetBlockDim(7);");
}

TEST_F(Constants, AFieldThatNothingDependsOnNeedsNoBuild) {
  const std::string text = "TILING_DATA_FIELD_DEF(int, tile); const int T = 8; d.set_tile(T);";
  EXPECT_FALSE(find_constant(sources_of(text), CodeSide::Host, "tile").is_read);
  EXPECT_TRUE(find_constant(sources_of(text + "n = a / T;"), CodeSide::Host, "tile").is_read);
  EXPECT_TRUE(find_constant(sources_of(text + "f(d.get_tile());"), CodeSide::Host, "tile").is_read);
}

}  // namespace
}  // namespace hostcore::tools
