#pragma once

#include "hostcore/detail/instruction.h"

// The cube unit's instructions. Fields are wider than the API's, as the Matmul API fills them too.
//
// C0 is the number of elements in 32 bytes. A fractal is 16 rows of C0 elements (512 bytes), except
// in L0C, where it is 16 x 16. An NZ matrix is a series of strips, each one fractal wide and as
// tall as the matrix.
namespace hostcore::detail {

inline constexpr std::uint32_t kFractalRows = 16;
inline constexpr std::uint32_t kFractalBytes = 512;

constexpr std::uint32_t c0_of(DType type) { return 256 / bits_of(type); }

constexpr DType accumulator_of(DType type) {
  return is_float(type) || is_small_float(type) ? DType::Float32 : DType::Int32;
}

// A tensor in GM or in a local memory.
struct Place {
  Place() = default;
  Place(const Global& place) : global(place), in_gm(true) {}
  Place(const Local& place) : local(place) {}

  Place operator+(std::uint64_t bytes) const {
    if (!in_gm) return local + static_cast<std::uint32_t>(bytes);
    Global moved = global;
    moved.address =
        reinterpret_cast<std::uint8_t*>(reinterpret_cast<std::uintptr_t>(global.address) + bytes);
    return moved;
  }

  Global global;
  Local local;
  bool in_gm = false;
};

// Row-major matrices into NZ. Each row's last 32 bytes are filled up with zeros.
struct NdToNz : Instruction {
  Local dst;
  Place src;
  DType type;
  std::uint32_t matrices;
  std::uint32_t rows;
  std::uint64_t row_bytes;
  std::uint64_t src_matrix_step;  // all steps are bytes, start to start
  std::uint64_t src_row_step;
  std::uint64_t dst_matrix_step;
  std::uint64_t dst_strip_step;
  std::uint64_t dst_row_step = 32;
  std::uint64_t src_column_step = 0;  // for a source that lies column by column
};

// Whole fractals into L0A, L0B or L1. With `transposes`, each repeat turns a square of
// square_side(type) elements, which takes several fractals unless the type has 16 bits.
struct FractalLoad : Instruction {
  const char* api;
  Local dst;
  Place src;
  DType type;
  std::uint32_t repeats;
  std::int64_t src_step;  // bytes; negative walks downward
  std::uint64_t dst_step;
  bool transposes = false;
  std::uint64_t src_part_step = kFractalBytes;  // between the fractals of one square
  std::uint64_t dst_part_step = kFractalBytes;
  std::uint32_t most_parts = 4;  // of each square to write
  bool leaves_nz = false;        // in L0A, as the 950's own form does
};

constexpr std::uint32_t square_side(DType type) {
  return c0_of(type) > kFractalRows ? c0_of(type) : kFractalRows;
}

// The size and the border of a feature map, which is stored as [C1, H, W, C0].
struct FeatureMap {
  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::uint32_t left = 0;
  std::uint32_t right = 0;
  std::uint32_t top = 0;
  std::uint32_t bottom = 0;
};

// How a convolution's filter moves along one axis of a feature map.
struct FilterAxis {
  std::uint32_t size;
  std::uint32_t stride;
  std::uint32_t dilation;
};

// LoadData 3D. Think of a matrix with a row for each place of the filter on the map, and a strip of
// C0 columns for each plane and tap, in that order. This loads a part of that matrix into L0.
struct WindowLoad : Instruction {
  Local dst;
  Local src;
  DType type;
  FeatureMap map;
  std::uint32_t planes;  // C1
  FilterAxis down;
  FilterAxis across;
  std::uint64_t padding;  // the bits of an element outside the map
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t first_strip = 0;
  std::uint32_t strips = 0;
  bool transposes = false;
  // Fractals from start to start in dst: along the matrix's rows, and along its columns.
  std::uint64_t row_step = 0;
  std::uint64_t column_step = 0;
};

// InitConstValue. Lengths are 32-byte blocks in L1, and fractals in L0.
struct CubeFill : Instruction {
  Local dst;
  std::uint32_t repeats;
  std::uint32_t length;
  std::uint32_t gap;
  std::uint64_t value;
  std::uint32_t value_bytes;
};

// HF32 rounds float operands to 11 bits of mantissa, to nearest. The values say where a tie goes.
enum class Hf32 : std::uint8_t { Off, ToEven, AwayFromZero, TowardZero };

// C (NZ) = start + A (ZZ, unless it was loaded as NZ) x B (ZN).
struct CubeProduct : Instruction {
  enum class Start : std::uint8_t {
    Zero,
    Matrix,  // `start` is laid out like C, and usually is C
    Row      // `start` is one row, for every row of C
  };
  Local c;
  Local a;
  Local b;
  DType a_type;
  DType b_type;
  std::uint32_t m;
  std::uint32_t n;
  std::uint32_t k;
  Start from;
  Local start;
  Hf32 rounding = Hf32::Off;
  bool has_half_sums = false;  // C and `start` are half, as on the 310P and 910A
  bool pads_depth = false;     // a float A is stored with K rounded up to 16, not to 8
  std::uint8_t unit_flag = 0;
  bool takes_vector = true;  // an A of one row is a plain vector
  bool is_scaled = false;    // by what load_scales has left beside A and B
};

// The scales of the 950's MX formats: a power of two for each 32 values along K. A block of 32
// bytes has two for each of 16 lines, and the steps count blocks from one band of lines to the
// next.
struct ScaleLoad {
  Local matrix;  // in L0A or L0B
  Local src;
  std::uint32_t bands;
  std::uint32_t blocks;  // of each band
  std::uint32_t src_step;
  std::uint32_t dst_step;
};
HOSTCORE_API void load_scales(const ScaleLoad& load, Site site);

// What happens to each element on its way out of L0C.
struct Conversion {
  enum class Scale : std::uint8_t { None, Scalar, PerColumn };
  DType from;
  DType to;
  bool relu = false;
  Scale scale = Scale::None;
  std::uint64_t scalar = 0;  // a float's top 19 bits; for 8-bit results, an offset in bits 37-45
  Local columns;             // one such word for each column
};

// Matrices in strips of 16 columns, converted, to row-major or to strips of another width.
struct StripCopy : Instruction {
  const char* api;
  Pipe pipe;
  Place dst;
  Local src;
  Conversion conversion;
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint64_t src_strip_step;       // all steps are elements, start to start
  std::uint64_t dst_step;             // between rows, or between strips
  std::uint32_t dst_strip_width = 0;  // 0 for row-major
  std::uint32_t matrices = 1;
  std::uint64_t src_matrix_step = 0;
  std::uint64_t dst_matrix_step = 0;
  std::uint8_t unit_flag = 0;
  std::uint8_t vector_core = 0;  // of the block, whose UB a cube core writes to
};

// The width of the NZ strips that Fixpipe writes.
constexpr std::uint32_t strip_width_of(DType type) { return square_side(type); }

HOSTCORE_API extern const Unit nd_to_nz_unit;
HOSTCORE_API extern const Unit fractal_load_unit;
HOSTCORE_API extern const Unit window_load_unit;
HOSTCORE_API extern const Unit cube_fill_unit;
HOSTCORE_API extern const Unit cube_product_unit;
HOSTCORE_API extern const Unit strip_copy_unit;

// As issue(), but a vector core leaves the instruction to the launch's cube cores if it has any.
// `touched` is a local operand: what is in UB, or meant for the Matmul API, is never left.
HOSTCORE_API void issue_on_cube(const Instruction& instruction, const Local& touched);

// What a unit flag stands for: `to` waits for all that `from` has been given.
HOSTCORE_API void hand_over(Pipe from, Pipe to, Site site);

inline void issue_fixpipe(const StripCopy& copy) {
  if (copy.unit_flag != 0) hand_over(Pipe::M, Pipe::Fix, copy.site);
  issue_on_cube(copy, copy.src);
}

// The 950's can give each vector core half of the rows (`split` 1) or of the columns (2).
HOSTCORE_API void issue_fixpipe_in_halves(StripCopy copy, std::uint32_t split, bool is_to_ub);

// The copy from CO1 to CO2 of the chips whose cores have both units.
HOSTCORE_API void copy_to_co2(const StripCopy& copy);

// What the Set calls leave for later cube instructions.
struct CubeRegisters {
  // For DataCopy from CO1.
  std::uint32_t matrices = 1;
  std::uint32_t src_matrix_fractals = 0;
  std::uint32_t dst_matrix_step = 0;
  std::uint64_t scale = 0;
  Local scales;
  // For Mmad.
  bool uses_hf32 = false;
  Hf32 ties = Hf32::ToEven;
  // For LoadData 3D.
  FeatureMap maps[2];
  std::uint64_t padding = 0;

  Hf32 rounding() const { return uses_hf32 ? ties : Hf32::Off; }
};
HOSTCORE_API CubeRegisters& cube_registers(Site site);

// SetHF32TransMode, which not every chip has.
HOSTCORE_API void set_hf32_ties(Hf32 ties, Site site);

// The two forms of LoadData 3D. Each checks its arguments, fills in the layout and issues `load`.
// The newer one moves `columns` columns from `first_column`, of the rows that `load` names.
HOSTCORE_API void load_window_block(WindowLoad load, std::uint32_t channels,
                                    std::uint32_t first_column, std::uint32_t columns);
// The older one moves a fractal in each repeat.
struct WindowFractals {
  std::int32_t top;  // the first window's corner, negative inside the border
  std::int32_t left;
  std::uint32_t plane;
  std::uint32_t tap_row;
  std::uint32_t tap_column;
  std::uint32_t repeats;
  bool repeats_downward;
  std::uint32_t dst_step;  // fractals
};
HOSTCORE_API void load_window_fractals(WindowLoad load, const WindowFractals& fractals);

}  // namespace hostcore::detail
