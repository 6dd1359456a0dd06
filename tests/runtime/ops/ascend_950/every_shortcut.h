#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "hostcore/launch.h"
#include "kernel_operator.h"

// Every kind of register call that has a shortcut. The checker observes the core, which so takes
// none.
namespace hostcore::testing {

using namespace AscendC;
using namespace AscendC::Reg;

template <RegLayout kLayout, RoundMode kMode = RoundMode::CAST_RINT>
constexpr CastTrait kTrait{kLayout, SatMode::NO_SAT, MaskMergeMode::ZEROING, kMode};

// From 512 bytes of UB to the bytes after them.
struct Shortcuts {
  [[gnu::noinline]] void keep(const auto& result) {
    StoreAlign<uint8_t, PostLiteral::POST_MODE_UPDATE>(out, (const RegTensor<uint32_t>&)result, 256,
                                                       CreateMask<uint8_t>());
  }
  uint8_t* next() { return std::exchange(out, out + 512); }

  template <class T>
  void on_numbers() {
    RegTensor<T> a, b, c;
    MaskReg picks;
    LoadAlign<T, LoadDist::DIST_DINTLV_B32>(a, b, reinterpret_cast<T*>(in));
    Sub(c, a, b, mask), keep(c);
    Mul(c, a, c, mask), Max(c, c, b, mask), keep(c);
    Min(c, a, b, mask), keep(c);
    Add<T, MaskMergeMode::MERGING>(a, a, b, mask), keep(a);
    Muls(c, a, T(3), mask), MulAddDst(c, a, b, mask), Neg(c, c, mask), keep(c);
    Abs(c, b, mask), Not(c, c, mask), keep(c);
    Compare<T, CMPMODE::GE>(picks, a, b, mask), Select(c, a, b, picks), keep(c);
    Duplicate(c, a, mask), Interleave(a, b, b, c), keep(a), keep(b);
    if constexpr (std::is_integral_v<T>) {
      ShiftRights(c, a, 5, mask), ShiftLefts(a, a, 3, mask), Xor(c, c, a, mask), keep(c);
    } else {
      Truncate<T, RoundMode::CAST_CEIL>(c, a, mask), keep(c);
    }
  }

  void on_floats() {
    RegTensor<float> a, b, c;
    MaskReg picks;
    LoadAlign(a, reinterpret_cast<float*>(in));
    LoadAlign(b, reinterpret_cast<float*>(in), 64);
    Div(c, a, b, mask), keep(c);
    Sqrt(c, a, mask), keep(c);
    ExpSub(c, a, b, mask), keep(c);
    Maxs(c, a, 0, mask), keep(c);
    Sub(c, a, b, mask), Relu(c, c, mask), keep(c);
    Compares<float, CMPMODE::NE>(picks, a, 0, mask), Duplicate(c, 2, picks), keep(c);
    Reduce<ReduceType::SUM>(c, a, mask), keep(c);
    Reduce<ReduceType::MAX>(c, b, mask), keep(c);
    Reduce<ReduceType::MIN>(c, b, mask), keep(c);
    StoreAlign(next(), a, mask);
    StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(next() + 4, a, mask);
    StoreAlign<float, StoreDist::DIST_INTLV_B32>(next(), a, b, mask);
    StoreAlign<float, StoreDist::DIST_PACK4_B32>(next(), a, mask);
    StoreAlign<float, StoreDist::DIST_PACK_B64>(next(), a, mask);
    LoadAlign<float, LoadDist::DIST_BRC_B32>(c, in + 12), keep(c);
    LoadAlign<float, LoadDist::DIST_UNPACK4_B8>(c, in), keep(c);
    RegTensor<int8_t> bytes;
    Cast<int8_t, float, kTrait<RegLayout::THREE, RoundMode::CAST_FLOOR>>(bytes, a, mask),
        keep(bytes);
  }

  template <class T>
  void casts() {
    RegTensor<T> narrow, other;
    RegTensor<float> wide;
    LoadAlign<T, LoadDist::DIST_UNPACK_B16>(narrow, in), keep(narrow);
    LoadAlign<T, LoadDist::DIST_UNPACK_B16>(narrow, in);
    Cast<float, T, kTrait<RegLayout::ZERO>>(wide, narrow, mask), keep(wide);
    LoadAlign(narrow, in);
    Cast<float, T, kTrait<RegLayout::ONE>>(wide, narrow, mask), keep(wide);
    LoadAlign(wide, in + 256);
    Cast<T, float, kTrait<RegLayout::ZERO>>(narrow, wide, mask);
    StoreAlign<T, StoreDist::DIST_PACK_B32>(next(), narrow, mask);
    Cast<T, float, kTrait<RegLayout::ONE>>(other, wide, mask);
    Or(other, other, narrow, mask), keep(other);
    Cast<T, float, kTrait<RegLayout::ONE, RoundMode::CAST_FLOOR>>(other, wide, mask), keep(other);
  }

  uint8_t* in;
  uint8_t* out;
  MaskReg mask;
};

// What they leave in UB, for any bits, for small numbers of either sign, and for numbers near zero.
inline std::vector<uint8_t> results_of_shortcuts(Mode mode, Isa isa) {
  constexpr uint32_t kBytes = 32 << 10;
  std::vector<uint8_t> results;
  const auto kernel = [&] {
    uint8_t* ub = LocalTensor<uint8_t>(TPosition::VECCALC, 0, kBytes).GetPhyAddr();
    std::mt19937 random(22);
    for (const uint32_t kept : {0xFFFFFFFFU, 0xFFFFFFFFU, 0xC3FFC3FFU, 0x80FF8003U, 0x80000000U}) {
      for (const MaskReg& mask : {CreateMask<uint8_t>(), CreateMask<uint8_t, MaskPattern::M3>()}) {
        std::generate_n(reinterpret_cast<uint32_t*>(ub), kBytes / 4,
                        [&] { return random() & kept; });
        if (kept == ~0U && mask.words[0] == ~0ULL)
          std::fill_n(ub + results.size() / kBytes * 130, 8, 0xFF);
        Shortcuts calls{ub, ub + 512, mask};
        calls.on_numbers<float>(), calls.on_numbers<half>();
        calls.on_numbers<int32_t>(), calls.on_numbers<uint16_t>();
        calls.on_floats(), calls.casts<half>(), calls.casts<bfloat16_t>();
        results.insert(results.end(), ub, ub + kBytes);
      }
    }
  };
  const Launch on_950{.type = KernelType::VectorOnly,
                      .options = {.mode = mode, .chip = &find_chip("950"), .isa = isa}};
  return launch(on_950, kernel).ok() ? results : std::vector<uint8_t>();
}

}  // namespace hostcore::testing
