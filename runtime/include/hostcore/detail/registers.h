#pragma once

#include <cstdint>

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/small_floats.h"

#define HOSTCORE_INLINE inline __attribute__((always_inline))

// The Ascend 950's register instructions in the library. A register is a plain value in the kernel,
// and each instruction is one call that takes its address, or that of a copy.
namespace hostcore::detail {

inline constexpr std::uint32_t kRegisterBytes = 256;

// One bit for each byte of a register. A lane is governed by the bit of its first byte.
struct ByteMask {
  std::uint64_t words[4] = {};
};

inline constexpr ByteMask kEveryByte{{~0ULL, ~0ULL, ~0ULL, ~0ULL}};

constexpr bool bit_of(const ByteMask& mask, std::uint32_t bit) {
  return (mask.words[bit / 64] >> bit % 64 & 1) != 0;
}

// A word with the bit of each lane, for lanes `step` bits apart.
constexpr std::uint64_t lane_bits(std::uint32_t step) {
  return step == 4 ? ~0ULL / 15 : step == 2 ? ~0ULL / 3 : step == 1 ? ~0ULL : ~0ULL / 255;
}

HOSTCORE_INLINE constexpr bool has_every_lane(const ByteMask& mask, std::uint32_t step) {
  return (~(mask.words[0] & mask.words[1] & mask.words[2] & mask.words[3]) & lane_bits(step)) == 0;
}

// The lanes follow this in memory.
struct alignas(32) RegisterHeader {
  // The shortcuts put off work that the next instruction often has no need of.
  enum class Form : std::uint8_t {
    Exact,
    Unwritten,  // zeros
    AnyNans,    // floats, whose NaNs are yet to become the canonical one
    Packed,     // 16-bit elements side by side, each of which is yet to get a 32-bit lane
    Joined,     // with the next register, into 512 bytes of whole lanes
  };

  // What tells the checker one register from another: where it is declared, and, for those that
  // share that, where it is first loaded or stored.
  HOSTCORE_INLINE std::uint64_t name_at(Site transfer) {
    return name >> 32 != 0 ? name : name |= std::uint64_t{transfer.line} << 32;
  }

  // The bytes that came from nothing the kernel wrote. The checker hears of them at a store.
  ByteMask undefined;
  std::uint64_t name;
  Form form;
};

// Every type has this one layout, since kernels reinterpret a register by casting a reference.
struct RegisterStorage {
  mutable RegisterHeader header;
  mutable std::uint8_t lanes[kRegisterBytes];
};

template <class R>
concept AnyRegister = requires {
  typename R::ActualT;
  R::REG_NUM;
};

template <AnyRegister R>
HOSTCORE_INLINE RegisterStorage& storage_of(const R& any) {
  return *(RegisterStorage*)&any;
}

template <class T>
concept ComplexNumber = requires {
  typename T::Part;
};

HOSTCORE_API void settle_form(RegisterStorage& storage);

// A pair keeps the low halves of its lanes in one register, and the high halves in the other. For
// the length of a call they are whole.
class HOSTCORE_API JoinedPair {
 public:
  JoinedPair() = default;
  JoinedPair(const JoinedPair&) = delete;
  ~JoinedPair();

  void join(RegisterStorage* pair, std::uint32_t lane_bytes);

 private:
  RegisterStorage* pair_ = nullptr;
  std::uint32_t lane_bytes_ = 0;
};

// A register as an operand, with the line of the call. Any RegTensor converts to it.
struct RegisterRef {
  template <AnyRegister R, class T = typename R::ActualT>
  requires(R::REG_NUM == 1) RegisterRef(const R& any, Site where = Site::here())
      : RegisterRef(storage_of(any), static_cast<T*>(nullptr), 1, where) {
    if (header->form != RegisterHeader::Form::Exact) settle_form(storage_of(any));
  }
  template <AnyRegister R, class T = typename R::ActualT>
  requires(R::REG_NUM == 2)
      RegisterRef(const R& any, Site where = Site::here(), JoinedPair&& joined = {})
      : RegisterRef(storage_of(any), static_cast<T*>(nullptr), 2, where) {
    joined.join(&storage_of(any), sizeof(T));
  }

  // A single register's shape, with no lanes.
  RegisterRef(DType of_type, Site where)
      : header(nullptr), type(of_type), lane_bytes(bytes_of(of_type)), parts(1), site(where) {}

  RegisterHeader* header;
  DType type;
  std::uint8_t lane_bytes;
  std::uint8_t parts;       // 2 for a pair
  bool is_complex = false;  // of two halves or two floats; its type is then Opaque
  Site site;

 private:
  template <class T>
  RegisterRef(RegisterStorage& storage, T* /*type*/, std::uint8_t count, Site where)
      : header(&storage.header),
        type(std::is_same_v<T, Int4Pair> ? DType::Int4 : dtype_of<T>),
        lane_bytes(sizeof(T)),
        parts(count),
        is_complex(ComplexNumber<T>),
        site(where) {}
};

inline std::uint8_t* data_of(const RegisterRef& ref) {
  return reinterpret_cast<std::uint8_t*>(ref.header + 1);
}

template <class T>
concept AnyScalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || ComplexNumber<T> || dtype_of<T>
!= DType::Opaque;

// A scalar operand, which takes the type of the register that it meets.
struct RegisterScalar {
  template <AnyScalar T>
  RegisterScalar(T value)
      : bits(scalar_bits(value)), type(dtype_of<std::conditional_t<std::is_enum_v<T>, int, T>>) {}

  std::uint64_t bits;
  DType type;
};

enum class RegisterOp : std::uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Max,
  Min,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  LeakyRelu,
  AbsSub,
  MulAddDst,
  MulDstAdd,
  // These have one source.
  Move,
  Not,
  Abs,
  Neg,
  Relu,
  Exp,
  Ln,
  Log2,
  Log10,
  Sqrt,
  Rsqrt,
  Reciprocal,
  // Rounding to a whole number, in the order of RoundMode.
  Rint,
  Floor,
  Ceil,
  Round,
  Trunc,
};

// What becomes of the lanes that the mask leaves out, and of subnormal floats.
struct LaneRules {
  bool merges = false;  // they keep their value, and are not zeroed
  bool keeps_subnormals = false;
};

// An operation with one source takes it twice.
HOSTCORE_API void compute(RegisterOp op, const RegisterRef& dst, const RegisterRef& a,
                          const RegisterRef& b, const ByteMask& mask, LaneRules rules);
HOSTCORE_API void compute(RegisterOp op, const RegisterRef& dst, const RegisterRef& a,
                          RegisterScalar b, const ByteMask& mask, LaneRules rules);
// dst = exp(a - b) in float. Half sources give their even lanes, or with `odd` the others.
HOSTCORE_API void exp_of_difference(const RegisterRef& dst, const RegisterRef& a,
                                    const RegisterRef& b, bool odd, const ByteMask& mask,
                                    LaneRules rules);
// 32-bit lanes. When subtracting, a carry of 1 means that nothing was borrowed.
HOSTCORE_API void add_with_carry(bool subtracts, ByteMask& carry, const RegisterRef& dst,
                                 const RegisterRef& a, const RegisterRef& b,
                                 const ByteMask* carry_in, const ByteMask& mask);
HOSTCORE_API void multiply_wide(const RegisterRef& low, const RegisterRef& high,
                                const RegisterRef& a, const RegisterRef& b, const ByteMask& mask);
HOSTCORE_API void fill_register(const RegisterRef& dst, RegisterScalar value, const ByteMask& mask,
                                LaneRules rules);
HOSTCORE_API void count_up(const RegisterRef& dst, RegisterScalar first, bool downward);
// `relation` is a CMPMODE.
HOSTCORE_API void compare_registers(ByteMask& result, std::uint8_t relation, const RegisterRef& a,
                                    const RegisterRef& b, const ByteMask& mask);
HOSTCORE_API void compare_registers(ByteMask& result, std::uint8_t relation, const RegisterRef& a,
                                    RegisterScalar b, const ByteMask& mask);

struct RegisterCast {
  enum class Overflow : std::int8_t { AsTensorCast = -1, Wraps, Saturates };
  static constexpr std::uint8_t kAnyRounding = 0xFF;

  constexpr bool is_to_nearest() const { return rounding <= 1 || rounding == kAnyRounding; }

  std::int8_t position;  // of the narrow lane within the wide one
  Overflow overflow;
  std::uint8_t rounding;  // a RoundMode
  bool merges;
};
HOSTCORE_API void cast_register(const RegisterRef& dst, const RegisterRef& src,
                                const ByteMask& mask, RegisterCast how);

enum class RegisterFold : std::uint8_t { Sum, Max, Min };
enum class ReductionSpan : std::uint8_t { Register, Block, Pair };
HOSTCORE_API void reduce_register(RegisterFold kind, ReductionSpan span, const RegisterRef& dst,
                                  const RegisterRef& src, const ByteMask& mask);
HOSTCORE_API void count_bytes(const RegisterRef& dst, const RegisterRef& src, bool upper_half,
                              bool cumulative, const ByteMask& mask);

HOSTCORE_API void select_lanes(const RegisterRef& dst, const RegisterRef& a, const RegisterRef& b,
                               const ByteMask& mask);
HOSTCORE_API void broadcast_lane(const RegisterRef& dst, const RegisterRef& src, bool highest,
                                 const ByteMask& mask, LaneRules rules);
HOSTCORE_API void interleave(bool undoes, const RegisterRef& dst0, const RegisterRef& dst1,
                             const RegisterRef& a, const RegisterRef& b);
HOSTCORE_API void pack_lanes(const RegisterRef& dst, const RegisterRef& src, bool upper_half);
HOSTCORE_API void unpack_lanes(const RegisterRef& dst, const RegisterRef& src, bool upper_half);
HOSTCORE_API void permute_lanes(const RegisterRef& dst, const RegisterRef& src,
                                const RegisterRef& index);
// With `counts`, the bytes kept are added to the core's AR register.
HOSTCORE_API void squeeze_lanes(const RegisterRef& dst, const RegisterRef& src,
                                const ByteMask& mask, bool counts);
// Each lane gets the number of active ones before it.
HOSTCORE_API void count_active_lanes(const RegisterRef& dst, const ByteMask& mask);
HOSTCORE_API std::int64_t squeezed_bytes(bool clears, Site site);

// How a load spreads UB's elements over the lanes, or a store gathers them.
struct Distribution {
  enum class Kind : std::uint8_t {
    Plain,
    OneElement,
    EachTwice,
    EveryOther,
    Packed,  // UB's elements are `ratio` times narrower than the lanes
    OneBlock,
    ElementForEachBlock,
    Interleaved,  // two registers
  };

  Kind kind;
  std::uint8_t element_bytes;  // in UB; 0 for the register's own
  std::uint8_t ratio = 1;
};

// `second` is null unless the distribution is Interleaved.
HOSTCORE_API void load_register(const RegisterRef& dst, const RegisterRef* second,
                                const std::uint8_t* from, Distribution how);
HOSTCORE_API void store_register(std::uint8_t* to, const RegisterRef& src,
                                 const RegisterRef* second, const ByteMask& mask, Distribution how);
// `stride` counts 32-byte blocks, start to start.
HOSTCORE_API void load_blocks(const RegisterRef& dst, const std::uint8_t* from,
                              std::uint32_t stride, const ByteMask& mask);
HOSTCORE_API void store_blocks(std::uint8_t* to, const RegisterRef& src, std::uint32_t stride,
                               const ByteMask& mask);
// `bytes` of UB hold the mask: 32 as it is, 16 with every other bit, or 64 with a gap after each.
HOSTCORE_API void load_mask(ByteMask& dst, const std::uint8_t* from, std::uint32_t bytes,
                            Site site);
HOSTCORE_API void store_mask(std::uint8_t* to, const ByteMask& src, std::uint32_t bytes, Site site);
// The index counts elements of `element_bytes`.
HOSTCORE_API void gather_lanes(const RegisterRef& dst, const std::uint8_t* from,
                               std::uint32_t element_bytes, const RegisterRef& index,
                               const ByteMask& mask);
// The first eight indices are the byte offsets of the blocks.
HOSTCORE_API void gather_blocks(const RegisterRef& dst, const std::uint8_t* from,
                                const RegisterRef& index, const ByteMask& mask);
HOSTCORE_API void scatter_lanes(std::uint8_t* to, const RegisterRef& src, const RegisterRef& index,
                                const ByteMask& mask);

// What unaligned accesses carry from one call to the next.
struct UnalignedCarry {
  const std::uint8_t* primed_for = nullptr;  // where the next load is expected
  bool is_appended = false;  // by stores that leave the kernel's pointer where it is
  // The stored bytes after the last block boundary, which have not reached UB yet.
  std::uint8_t* address = nullptr;
  std::uint32_t bytes = 0;
  std::uint8_t data[32] = {};
  std::uint8_t marks[32] = {};  // nonzero for an undefined byte
};
// `carry` is null for a load that needs no priming. The next is `step` bytes further on.
HOSTCORE_API void load_unaligned(const RegisterRef& dst, UnalignedCarry* carry,
                                 const std::uint8_t* from, std::int64_t step);
HOSTCORE_API void store_unaligned(std::uint8_t* to, const RegisterRef& src, UnalignedCarry& carry,
                                  std::uint32_t lanes);
// Appends what the oldest unstored Squeeze kept to what the earlier ones left at `to`.
HOSTCORE_API void store_squeezed(std::uint8_t* to, const RegisterRef& src, UnalignedCarry& carry);
HOSTCORE_API void store_mask_unaligned(std::uint8_t* to, const ByteMask& src,
                                       std::uint32_t lane_bytes, UnalignedCarry& carry, Site site);
// `end` is where the kernel says that the stores have got to, or null.
HOSTCORE_API void flush_unaligned(UnalignedCarry& carry, const std::uint8_t* end, Site site);

// Orders the stores so far in this vector function before its later loads.
HOSTCORE_API void order_stores_before_loads(Site site);

// The mask register of the LocalTensor calls, with lanes of this many bytes.
HOSTCORE_API ByteMask tensor_mask(std::uint32_t lane_bytes, Site site);
// A bit for each lane, from run number `run` of that many bits in src.
HOSTCORE_API ByteMask mask_in_register(const RegisterRef& src, std::uint32_t lane_bytes,
                                       std::uint32_t run);

inline constexpr const char* kMulsCastRule =
    "MulsCast rounds its product to float, and then ties away from zero";

// Lives as long as one vector function runs.
class HOSTCORE_API VectorFunction {
 public:
  explicit VectorFunction(Site site = Site::here());
  VectorFunction(const VectorFunction&) = delete;
  VectorFunction& operator=(const VectorFunction&) = delete;
  ~VectorFunction();
};

}  // namespace hostcore::detail
