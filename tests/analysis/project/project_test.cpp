#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <random>

#include "ascendc_api/tiling_macros.h"
#include "compiler/process.h"
#include "operators/attributes.h"
#include "operators/kernel_file.h"
#include "project/template_keys.h"
#include "project/tiling_fields.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Part)
TILING_DATA_FIELD_DEF(int16_t, rows);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(PartOp, Part)

BEGIN_TILING_DATA_DEF(Whole)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_STRUCT(Part, part);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, dims);
TILING_DATA_FIELD_DEF(float, scale);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Sample, Whole)

}  // namespace optiling

namespace hostcore::tools {
namespace {

// clang-format off
const std::vector<std::uint8_t> kWholeBytes{
    7, 0, 0, 0, 0, 0, 0, 0,  0xFE, 0xFF, 0, 0, 0, 0, 0, 0,
    1, 0, 2, 0, 3, 0, 0, 0,  0, 0, 0xC0, 0x3F, 0, 0, 0, 0};
// clang-format on

TEST(TilingStruct, NestedStructsAndTheTotalAreOnEightBytes) {
  optiling::Whole whole;
  uint16_t dims[] = {1, 2, 3};
  whole.set_flag(7);
  whole.part.set_rows(-2);
  whole.set_dims(dims);
  whole.set_scale(1.5F);
  std::vector<std::uint8_t> bytes(whole.GetDataSize(), 0xAA);
  whole.SaveToBuffer(bytes.data(), bytes.size());
  EXPECT_EQ(bytes, kWholeBytes);
  EXPECT_THROW(whole.SaveToBuffer(bytes.data(), 31), InputError);
}

TEST(TilingStruct, GetTilingDataFindsTheRegisteredStructUnlessADefaultIsInScope) {
  GET_TILING_DATA(whole, kWholeBytes.data());
  EXPECT_EQ(whole.part.rows, -2);
  REGISTER_TILING_DEFAULT(optiling::Part);
  GET_TILING_DATA(part, kWholeBytes.data());
  EXPECT_EQ(part.rows, 7);
}

TEST(TilingFields, AWrittenFieldReadsBackOnlyIfItFits) {
  const auto* layout = &detail::layout_of<optiling::Whole>();
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::uint8_t> bytes = kWholeBytes;
    const std::int64_t value = std::uniform_int_distribution(-70'000, 70'000)(random);
    if (value < -32768 || value > 32767) {
      EXPECT_THROW(write_field(layout, bytes, "part.rows", value), InputError);
      continue;
    }
    write_field(layout, bytes, "part.rows", value);
    EXPECT_EQ(read_fields(layout, bytes).at(1).values.at(0), std::to_string(value));
  }
}

TEST(Platform, ReportsTheScopedChipLessWhatIsReserved) {
  using namespace platform_ascendc;
  const TilingChipScope scope(find_chip("910B3"));
  PlatformAscendC platform;
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  std::uint64_t ub = 0;
  platform.GetCoreMemSize(CoreMemType::UB, ub);
  EXPECT_EQ(ub, 176U * 1024);
  EXPECT_EQ(platform.GetCoreNumAiv(), 40U);
  EXPECT_EQ(platform.CalcTschBlockDim(7, 20, 40), 4U);
  EXPECT_EQ(PlatformAscendCManager::GetInstance("Ascend310P3")->GetSocVersion(),
            SocVersion::ASCEND310P);
}

TEST(Attributes, ListsAreReadWithOrWithoutBrackets) {
  using project::Attribute;
  const project::Definition definition{
      .attributes = {{"dims", Attribute::ListInt}, {"pads", Attribute::ListListInt}}};
  const auto read = read_attributes(definition, {{"dims", "1,-2"}, {"pads", "[[1, 2], [], [3]]"}});
  EXPECT_EQ(read[0].integers, (std::vector<std::int64_t>{1, -2}));
  EXPECT_EQ(read[1].lists, (std::vector<std::vector<std::int64_t>>{{1, 2}, {}, {3}}));
  EXPECT_THROW(read_attributes(definition, {{"dims", "1,,2"}}), InputError);
}

TEST(TemplateKeys, EveryKeyDecodesToItsArguments) {
  using project::TemplateArgument;
  const project::TemplateSpace space{
      "Op",
      {{"N", TemplateArgument::Number, 2, {8, 64, 512}}, {"B", TemplateArgument::Code, 1, {0, 1}}}};
  EXPECT_EQ(selected_keys(space), (std::set<std::uint64_t>{0, 1, 2, 4, 5, 6}));
  EXPECT_EQ(decode_key(space, space.encode({512, 1})).arguments, "<512, 1>");
  EXPECT_THROW(decode_key(space, 3), InputError);
}

TEST(SlowKernelFile, TakesArraysScalarsAndStructsInParameterOrder) {
  const ScratchFolder folder;
  setenv("HOSTCORE_CACHE", (folder / "cache").c_str(), 1);
  write_build_file(folder / "fill.cpp", R"(#include "kernel_operator.h"
    struct Offset { float value; };
    extern "C" __global__ __aicore__ void round(GM_ADDR y, half step, int8_t first, Offset offset) {
      const auto block = AscendC::GetBlockIdx();
      reinterpret_cast<float*>(y)[block] = first + block * float(step) + offset.value;
    }
    template <class T> __global__ __aicore__ void put(T* y, T value) { *y = value; })");
  const auto tensor = [](std::span<float> values) {
    return Tensor{{DType::Float32, {std::ssize(values)}},
                  reinterpret_cast<std::uint8_t*>(values.data())};
  };
  std::array<float, 3> y{};
  std::array<float, 1> offset{100};
  std::vector<KernelFile::Argument> arguments{tensor(y), 0.5, std::int64_t{-3}, tensor(offset)};

  const KernelFile round(folder / "fill.cpp", {.entry = "round"});
  ASSERT_TRUE(round.run(3, arguments).ok());
  EXPECT_EQ(y, (std::array<float, 3>{97, 97.5, 98}));
  arguments[2] = std::int64_t{128};
  EXPECT_THROW((void)round.run(3, arguments), InputError);

  const KernelFile put(folder / "fill.cpp", {.entry = "put<float>"});
  ASSERT_TRUE(put.run(1, std::span(arguments).first(2)).ok());
  EXPECT_EQ(y[0], 0.5F);
}

}  // namespace
}  // namespace hostcore::tools
