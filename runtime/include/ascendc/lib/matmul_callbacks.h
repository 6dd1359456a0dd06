#pragma once

#include "hostcore/detail/matmul.h"
#include "kernel_operator.h"

namespace AscendC {

// Matmul's sixth template argument. Each function replaces the copy of one base block, and ends in
// the values given to SetUserDefInfo and SetSelfDefineData:
//   DataCopyOut(gm, co1, params, ...)           gm is the block's place in C
//   CopyA1(l1, gm, row, col, useM, useK, ...)   gm is the matrix; row and col count base blocks
//   CopyB1(l1, gm, row, col, useK, useN, ...)   l1 is to be NZ, with its rows rounded up to 16
template <auto DataCopyOut = nullptr, auto CopyA1 = nullptr, auto CopyB1 = nullptr>
struct MatmulCallBackFunc {};

// What DataCopyOut's `params` points to, in the units of FixpipeParams.
struct DataCopyOutParams {
  uint16_t cBurstNum = 0;
  uint16_t burstLen = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  uint64_t cbufWorkspaceAddr = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <auto kCopy>
void call_copy_in(const MatmulCallbacks& self, Local l1, const void* matrix, int row, int column,
                  int rows, int columns) {
  kCopy(AscendC::LocalTensor<std::int8_t>(l1), matrix, row, column, rows, columns, self.tiling_word,
        self.data_word);
}

template <auto kCopy>
void call_copy_out(const MatmulCallbacks& self, const StripCopy& copy) {
  const Conversion& conversion = copy.conversion;
  // For NZ, dstStride is the gap between strips in blocks.
  const std::uint64_t step =
      copy.dst_strip_width == 0
          ? copy.dst_step
          : (copy.dst_step - copy.rows * copy.dst_strip_width) / c0_of(conversion.to);
  const AscendC::DataCopyOutParams params{
      static_cast<std::uint16_t>((copy.columns + kFractalRows - 1) / kFractalRows),
      static_cast<std::uint16_t>(bytes_of(conversion.from, copy.rows * kFractalRows) / 32),
      0,
      static_cast<std::uint32_t>(step),
      static_cast<std::uint16_t>(copy.columns),
      false,
      conversion.scalar,
      read_address(conversion.columns, AddressPart::Start)};
  kCopy(copy.dst.global.address, AscendC::LocalTensor<std::int8_t>(copy.src), &params,
        self.tiling_word, self.data_word);
}

template <auto kOut, auto kA, auto kB>
MatmulCallbacks callbacks_of(AscendC::MatmulCallBackFunc<kOut, kA, kB> /*given*/) {
  MatmulCallbacks callbacks;
  if constexpr (!std::is_null_pointer_v<decltype(kOut)>) callbacks.copy_out = call_copy_out<kOut>;
  if constexpr (!std::is_null_pointer_v<decltype(kA)>) callbacks.copy_a = call_copy_in<kA>;
  if constexpr (!std::is_null_pointer_v<decltype(kB)>) callbacks.copy_b = call_copy_in<kB>;
  return callbacks;
}

}  // namespace hostcore::detail
