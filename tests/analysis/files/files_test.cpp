#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "compare/report.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"
#include "kernel_operator.h"
#include "tensors/generate.h"
#include "tensors/npy.h"
#include "text/escape.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace hostcore::tools {
namespace {

TEST(TensorReader, EveryMutatedFileIsReadOrRefused) {
  const std::string pieces[] = {"True", "False", "'>f8'", "'|V1'", "(0,)", "()", "99999999999", ",",
                                "'",    "(",     ")",     "}",     "-",    "L",  "\xff"};
  std::mt19937 random(1);
  int read = 0, refused = 0;
  for (int round = 0; round < 5000; ++round) {
    const TensorSpec spec{static_cast<DType>(random() % static_cast<int>(DType::Opaque)),
                          Shape(random() % 4, random() % 4)};
    std::string file =
        format_npy_header(spec) + std::string(spec.elements() * bytes_of(spec.type), 'x');
    if (random() % 2 == 0) file.replace(file.find("False"), 5, "True ");
    for (auto changes = random() % 3; changes > 0 && !file.empty(); --changes) {
      const std::size_t at = random() % std::min<std::size_t>(file.size(), 80);
      const std::string& piece = pieces[random() % std::size(pieces)];
      switch (random() % 4) {
        case 0:
          file[at] = static_cast<char>(random());
          break;
        case 1:
          file.replace(at, piece.size(), piece);
          break;
        case 2:
          file.insert(at, piece);
          break;
        default:
          file.resize(random() % file.size());
      }
    }
    ++(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(file.data()), file.size()) == 0
           ? read
           : refused);
  }
  EXPECT_GT(read, 1000);
  EXPECT_GT(refused, 1000);
}

TEST(Escape, UsersTextStaysText) {
  EXPECT_EQ(escape_html("<a href='x'>&\""), "&#60;a href=&#39;x&#39;&#62;&#38;&#34;");
  EXPECT_EQ(escape_csv("say \"a,b\""), "\"say \"\"a,b\"\"\"");
  EXPECT_EQ(escape_csv("=1+2"), "'=1+2");
  EXPECT_EQ(escape_csv("-1.5"), "-1.5");
  EXPECT_EQ(escape_shell("it's $x"), "'it'\\''s $x'");
  EXPECT_EQ(escape_shell("a/b.npy"), "a/b.npy");
  EXPECT_EQ(escape_controls("a\nb"), "a\\x0ab");
}

TEST(OutputFile, NoneOfSeveralAppearsWhenOneCannot) {
  std::string folder = testing::TempDir() + "hostcore-XXXXXX";
  ASSERT_NE(::mkdtemp(folder.data()), nullptr);
  {
    std::vector<OutputFile> files;
    for (const char* name : {"/a", "/b", "/./a"}) files.emplace_back(folder + name).write("new");
    EXPECT_THROW(OutputFile::commit_all(files), InputError);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder));
  std::filesystem::remove_all(folder);
}

// Copies 64 floats in tiles of 16, but stops one tile early.
void forgets_the_last_tile(GM_ADDR x, GM_ADDR y) {
  using namespace AscendC;
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 64);
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer(reinterpret_cast<float*>(x));
  out.SetGlobalBuffer(reinterpret_cast<float*>(y));
  for (int offset = 0; offset < 48; offset += 16) {
    DataCopy(buffer.Get<float>(), in[offset], 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out[offset], buffer.Get<float>(), 16);
    PipeBarrier<PIPE_ALL>();
  }
}

TEST(Compare, GarbageThatNoStoreWroteIsNamedNeverWritten) {
  const TensorSpec spec{DType::Float32, {64}};
  const Tensor x = generate_tensor(spec, {.edges = Edges::None});
  const Tensor y = generate_tensor(spec, {.seed = 1, .edges = Edges::None});
  const CheckOptions check{.record_stores = true};
  const LaunchResult result = launch({.options = {.mode = Mode::Check, .check = &check}},
                                     forgets_the_last_tile, x.data, y.data);

  EXPECT_TRUE(compare(y, x).patterns.empty());
  const Comparison comparison = compare(y, x, {.rerun = Rerun{{x}, y, result}});
  ASSERT_EQ(comparison.patterns.size(), 1U) << comparison_text(comparison);
  EXPECT_EQ(comparison.patterns[0].id, "never-written");
  EXPECT_EQ(comparison.trace->wrong_unwritten, 16U);
  EXPECT_EQ(comparison.trace->tile_of(47)->number, 2U);
}

}  // namespace
}  // namespace hostcore::tools
