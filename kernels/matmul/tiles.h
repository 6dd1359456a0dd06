#pragma once

#include "hostcore/blocks.h"
#include "kernel_operator.h"

// What the four MatMul kernels share: the cube instructions for one tile. The kernels themselves
// differ only in who loops over which tiles, and in how long a tile stays in L1.
namespace hostcore::kernels {

struct MatmulArguments {
  GM_ADDR a;
  GM_ADDR b;
  GM_ADDR c;
  DType output_type;
  bool uses_unit_flags;  // on chips whose CO1 queue does not order Fixpipe
  TCubeTiling tiling;
};

// [first, first + size) along M, N or K.
struct Range {
  uint32_t first;
  uint32_t size;

  uint32_t end() const { return first + size; }
  // The part of up to `most` elements that starts at `at`; edge tiles are partial.
  Range part(uint32_t at, uint32_t most) const {
    return {at, end() - at < most ? end() - at : most};
  }
};

// The order of calls for a tile of C is begin_sums; then for each piece of K copy_in_a, copy_in_b,
// take_a, take_b, multiply, free_a and free_b; and at last copy_out.
template <class T>
class CubeTiles {
  using Sum = std::conditional_t<std::is_same_v<T, int8_t>, int32_t, float>;
  static constexpr uint32_t kC0 = kBlockBytes / sizeof(T);
  static constexpr uint32_t kSquare = kC0 > 16 ? kC0 : 16;  // what one transpose turns
  static constexpr uint32_t kMostStep = 65535;              // in Nd2NzParams

 public:
  using Tensor = AscendC::LocalTensor<T>;

  // L1 has room for `a_depth` columns of A in each of A's buffers. `padding` rows between A's
  // strips keep a row's pieces out of one bank.
  __aicore__ CubeTiles(const MatmulArguments& arguments, uint32_t a_depth, uint32_t padding = 0)
      : arguments_(arguments), t_(arguments.tiling), a_pitch_(tile_m() + padding) {
    a_gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(arguments.a), uint64_t{1} * t_.M * t_.Ka);
    b_gm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(arguments.b), uint64_t{1} * t_.Kb * t_.N);
    const uint8_t buffers = t_.dbL0A;
    pipe_.InitBuffer(a1_, a_depth > tile_k() ? 1 : buffers, a_pitch_ * a_depth * sizeof(T));
    pipe_.InitBuffer(b1_, buffers, tile_k() * tile_n() * sizeof(T));
    pipe_.InitBuffer(a2_, buffers, t_.baseM * t_.baseK * sizeof(T));
    pipe_.InitBuffer(b2_, buffers, t_.baseK * t_.baseN * sizeof(T));
    pipe_.InitBuffer(co1_, t_.dbL0C, tile_m() * tile_n() * sizeof(Sum));
  }

  uint32_t tile_m() const { return t_.stepM * t_.baseM; }
  uint32_t tile_n() const { return t_.stepN * t_.baseN; }
  uint32_t tile_k() const { return t_.stepKa * t_.baseK; }

  __aicore__ void copy_in_a(Range rows, Range depth) {
    const Tensor a = a1_.template AllocTensor<T>();
    for (uint32_t k = depth.first; k < depth.end(); k += tile_k()) {
      copy_as_nz(a[(k - depth.first) * a_pitch_], a_gm_[uint64_t{rows.first} * t_.Ka + k],
                 rows.size, depth.part(k, tile_k()).size, t_.Ka, a_pitch_);
    }
    a1_.EnQue(a);
  }

  // A transpose of floats reads two fractals that lie side by side, so B is then cut into bands of
  // 16 rows, each an NZ matrix of its own.
  __aicore__ void copy_in_b(Range depth, Range columns) {
    const Tensor b = b1_.template AllocTensor<T>();
    const uint32_t band = sizeof(T) == 4 ? kSquare : tile_k();
    for (uint32_t k = depth.first; k < depth.end(); k += band) {
      copy_as_nz(b[(k - depth.first) * tile_n()], b_gm_[uint64_t{k} * t_.N + columns.first],
                 depth.part(k, band).size, columns.size, t_.N, band);
    }
    b1_.EnQue(b);
  }

  __aicore__ Tensor take_a() { return a1_.template DeQue<T>(); }
  __aicore__ Tensor take_b() { return b1_.template DeQue<T>(); }
  __aicore__ void free_a(const Tensor& a) { a1_.FreeTensor(a); }
  __aicore__ void free_b(const Tensor& b) { b1_.FreeTensor(b); }
  // The part of an A in L1 that starts at its column k.
  Tensor from_column(const Tensor& a, uint32_t k) const { return a[k * a_pitch_]; }

  __aicore__ void begin_sums() { sums_ = co1_.template AllocTensor<Sum>(); }

  // Adds a x b to the sums, a base block at a time.
  __aicore__ void multiply(const Tensor& a, const Tensor& b, Range rows, Range columns,
                           Range depth) {
    for (uint32_t k = 0; k < depth.size; k += t_.baseK) {
      const Range block_k = Range{0, depth.size}.part(k, t_.baseK);
      for (uint32_t m = 0; m < rows.size; m += t_.baseM) {
        const Range block_m = Range{0, rows.size}.part(m, t_.baseM);
        const Tensor left = load_a(a, block_m, block_k);
        for (uint32_t n = 0; n < columns.size; n += t_.baseN) {
          const uint32_t width = padded(Range{0, columns.size}.part(n, t_.baseN).size, kSquare);
          const Tensor right = load_b(b, block_k, {n, width});
          // With m = 1, Mmad would take A for a plain vector.
          AscendC::MmadParams params(block_m.size == 1 ? 2 : block_m.size, width, block_k.size,
                                     unit_flag(), false, depth.first + k == 0);
          if (params.m / 16 * (params.n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
          AscendC::Mmad(sums_at(m, n), left, right, params);
          b2_.FreeTensor(right);
        }
        a2_.FreeTensor(left);
      }
    }
  }

  __aicore__ void copy_out(Range rows, Range columns) {
    co1_.EnQue(sums_);
    sums_ = co1_.template DeQue<Sum>();
    if (arguments_.output_type == DType::Float16) {
      store<half>(rows, columns, F322F16);
    } else if (arguments_.output_type == DType::BFloat16) {
      store<bfloat16_t>(rows, columns, F322BF16);
    } else {
      store<Sum>(rows, columns, NoQuant);
    }
    co1_.FreeTensor(sums_);
  }

 private:
  static uint32_t padded(uint32_t size, uint32_t unit) { return (size + unit - 1) / unit * unit; }
  uint8_t unit_flag() const { return arguments_.uses_unit_flags ? 3 : 0; }

  __aicore__ static void copy_as_nz(const Tensor& dst, const AscendC::GlobalTensor<T>& src,
                                    uint32_t rows, uint32_t columns, uint32_t row_step,
                                    uint32_t strip_step) {
    const uint32_t at_once = row_step <= kMostStep ? rows : 1;
    for (uint32_t row = 0; row < rows; row += at_once) {
      const AscendC::Nd2NzParams params(1, at_once, columns, 0, at_once == 1 ? columns : row_step,
                                        strip_step, 1, 0);
      AscendC::DataCopy(dst[row * kC0], src[uint64_t{row} * row_step], params);
    }
  }

  // NZ to ZZ, a strip at a time.
  __aicore__ Tensor load_a(const Tensor& a, Range rows, Range depth) {
    const Tensor left = a2_.template AllocTensor<T>();
    const uint32_t strips = padded(depth.size, kC0) / kC0;
    const AscendC::LoadData2DParams params(0, padded(rows.size, 16) / 16, 1, 0, strips - 1, false,
                                           0);
    for (uint32_t strip = 0; strip < strips; ++strip) {
      AscendC::LoadData(left[strip * 16 * kC0],
                        a[(depth.first + strip * kC0) * a_pitch_ + rows.first * kC0], params);
    }
    a2_.EnQue(left);
    return a2_.template DeQue<T>();
  }

  // NZ to ZN, a row of squares at a time.
  __aicore__ Tensor load_b(const Tensor& b, Range depth, Range columns) {
    const Tensor right = b2_.template AllocTensor<T>();
    const bool in_bands = sizeof(T) == 4;
    const uint32_t column_step = in_bands ? kSquare : tile_k();
    const uint32_t row_step = in_bands ? tile_n() : kC0;
    const AscendC::LoadData2dTransposeParams params(0, columns.size / kSquare,
                                                    column_step / kSquare, kSquare / 16 - 1,
                                                    in_bands ? columns.size / 16 - 1 : 0);
    for (uint32_t k = 0; k < depth.size; k += kSquare) {
      AscendC::LoadDataWithTranspose(right[k * columns.size],
                                     b[(depth.first + k) * row_step + columns.first * column_step],
                                     params);
    }
    b2_.EnQue(right);
    return b2_.template DeQue<T>();
  }

  AscendC::LocalTensor<Sum> sums_at(uint32_t m, uint32_t n) const {
    return sums_[m * tile_n() + n * t_.baseM];
  }

  template <class Out>
  __aicore__ void store(Range rows, Range columns, QuantMode_t conversion) {
    AscendC::GlobalTensor<Out> c;
    c.SetGlobalBuffer(reinterpret_cast<__gm__ Out*>(arguments_.c), uint64_t{1} * t_.M * t_.N);
    for (uint32_t m = rows.first; m < rows.end(); m += t_.baseM) {
      for (uint32_t n = columns.first; n < columns.end(); n += t_.baseN) {
        const uint32_t height = rows.part(m, t_.baseM).size;
        AscendC::FixpipeParamsV220 params(columns.part(n, t_.baseN).size, height,
                                          padded(height, 16), t_.N, false);
        params.quantPre = conversion;
        params.unitFlag = unit_flag();
        AscendC::Fixpipe(c[uint64_t{m} * t_.N + n], sums_at(m - rows.first, n - columns.first),
                         params);
      }
    }
  }

  const MatmulArguments& arguments_;
  const TCubeTiling& t_;
  const uint32_t a_pitch_;  // rows from strip to strip of A in L1
  AscendC::GlobalTensor<T> a_gm_;
  AscendC::GlobalTensor<T> b_gm_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::A1, 2> a1_;
  AscendC::TQue<AscendC::TPosition::B1, 2> b1_;
  AscendC::TQue<AscendC::TPosition::A2, 1> a2_;
  AscendC::TQue<AscendC::TPosition::B2, 1> b2_;
  AscendC::TQue<AscendC::TPosition::CO1, 1> co1_;
  AscendC::LocalTensor<Sum> sums_;
};

}  // namespace hostcore::kernels
