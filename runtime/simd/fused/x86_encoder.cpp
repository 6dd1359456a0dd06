#include <algorithm>
#include <cstring>
#include <utility>

#include "base/cache_lines.h"
#include "simd/fused/encoder.h"

namespace hostcore::simd {
namespace {

// An instruction's opcode map (1 for 0F, 2 for 0F38, 3 for 0F3A), whether it has the prefix 66, and
// its opcode. VEX and EVEX share these.
struct Code {
  std::uint8_t map;
  bool has_66;
  std::uint8_t opcode;
  bool is_wide = false;  // the W bit
};

constexpr Code kLoad{1, false, 0x10}, kStore{1, false, 0x11}, kMove{1, false, 0x28},
    kStream{1, false, 0x2B}, kSquareRoot{1, false, 0x51}, kToFloats{1, false, 0x5B},
    kCompare{1, false, 0xC2}, kShuffle{1, false, 0xC6}, kTestMasks{1, false, 0x98},
    kPack{1, true, 0x6B}, kShift{1, true, 0x72}, kShuffleBytes{2, true, 0x00},
    kTestSigns{2, true, 0x0E}, kFromHalves{2, true, 0x13}, kPermute{2, true, 0x16},
    kBroadcast{2, true, 0x18}, kBroadcastQuad{2, true, 0x1A}, kBroadcastEight{2, true, 0x1B},
    kExtendShorts{2, true, 0x33}, kBlendByMask{2, true, 0x65}, kBroadcastShort{2, true, 0x79},
    kFma132{2, true, 0x98}, kFma213{2, true, 0xA8}, kFma231{2, true, 0xB8},
    kPermuteLongs{3, true, 0x00, true}, kPermuteQuads{3, true, 0x06}, kBlend{3, true, 0x0C},
    kToHalves{3, true, 0x1D}, kShuffleQuads{3, true, 0x23}, kBlendBySigns{3, true, 0x4A};

// In the order of Opcode, from Add.
constexpr Code kBinary[] = {{1, false, 0x58}, {1, false, 0x59}, {1, false, 0x54}, {1, false, 0x56},
                            {1, false, 0x57}, {1, true, 0xFE},  {2, true, 0x3D},  {1, false, 0x5F},
                            {1, false, 0x5D}, {1, false, 0x5C}, {1, false, 0x5E}, {1, true, 0xFA}};
constexpr Code kAdd = kBinary[0];

// In the order of Comparison. Flipping bit 2 negates one.
constexpr std::uint8_t kPredicates[] = {0x11, 0x12, 0x00, 0x07};

constexpr int kRax = 0, kRdx = 2, kRsi = 6, kRdi = 7;
// Those after the first five have to be saved. Further pointers pass through rax.
constexpr int kPointerRegisters[] = {1, 8, 9, 10, 11, 3, 14, 15};
constexpr std::size_t kFreePointerRegisters = 5;
constexpr int kMask = 1;

class X86Encoder final : public Encoder {
 public:
  explicit X86Encoder(bool is_avx512) : is_avx512_(is_avx512), scratch_(is_avx512 ? 31 : 15) {}

  int register_count() const override { return scratch_; }
  bool reads_memory() const override { return true; }

  std::optional<VectorBits> table_for(Opcode opcode) const override {
    if (opcode == Opcode::LoadBFloats && !is_avx512_) {
      return {{{0x0100FFFF, 0x0302FFFF, 0x0504FFFF, 0x0706FFFF, 0x0908FFFF, 0x0B0AFFFF, 0x0D0CFFFF,
                0x0F0EFFFF}}};
    }
    if (opcode == Opcode::AddQuads && is_avx512_)
      return {{{0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15}}};
    if (opcode == Opcode::StoreShorts && is_avx512_)
      return {{{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}}};
    return std::nullopt;
  }

  void begin(const Listing& listing) override {
    pointers_ = listing.pointers;
    constant_bytes_ = listing.constants.size() * sizeof(VectorBits);
    put({0xF3, 0x0F, 0x1E, 0xFA});  // endbr64
    for (std::size_t i = 0; i < pointers_.size(); ++i) {
      const bool has_register = i < std::size(kPointerRegisters);
      const int reg = has_register ? kPointerRegisters[i] : kRax;
      if (has_register && i >= kFreePointerRegisters) with_memory(0x89, reg, slot_for(i));
      with_memory(0x8B, reg, pointers_[i].slot.offset, base_of(pointers_[i].slot));
      if (!has_register) with_memory(0x89, reg, slot_for(i));
    }
  }

  void encode(const Operation& operation, int result, const Locations& in) override {
    const Opcode opcode = operation.opcode;
    const Location memory{.address = operation.address};
    if (is_binary(opcode)) {
      const int first = in[0].is_register() ? 0 : 1;
      return vector(kBinary[static_cast<int>(opcode) - static_cast<int>(Opcode::Add)], result,
                    in[first].index, in[1 - first]);
    }
    if (!gives_value(opcode)) return store(opcode, memory, in, operation.detail != 0);
    switch (opcode) {
      case Opcode::LoadTwice:
        return vector(kBroadcastEight, result, 0, memory);
      case Opcode::Broadcast:
        return vector(kBroadcast, result, 0, memory);
      case Opcode::BroadcastHalf:
        vector(kBroadcastShort, result, 0, memory);
        return vector(kFromHalves, result, 0, {result});
      case Opcode::LoadHalves:
        return vector(kFromHalves, result, 0, memory);
      case Opcode::LoadBFloats:
        vector(is_avx512_ ? kExtendShorts : kBroadcastQuad, result, 0, memory);
        return is_avx512_ ? shift(true, result, {result}, 16)
                          : vector(kShuffleBytes, result, result, in[2]);
      case Opcode::SquareRoot:
        return vector(kSquareRoot, result, 0, in[0]);
      case Opcode::ToFloats:
        return vector(kToFloats, result, 0, in[0]);
      case Opcode::ShiftLeft:
      case Opcode::ShiftRight:
        return shift(opcode == Opcode::ShiftLeft, result, in[0], operation.detail);
      case Opcode::RoundToHalves:
        vector(kToHalves, in[0].index, 0, {result}, 0);
        return vector(kFromHalves, result, 0, {result});
      case Opcode::MultiplyAdd:
        return multiply_add(result, in[0], in[1], in[2]);
      case Opcode::Choose:
        compare(kPredicates[operation.detail], in[0].index, in[1].index);
        return is_avx512_ ? vector(kBlendByMask, result, in[3].index, in[2], {}, false, kMask)
                          : vector(kBlendBySigns, result, in[3].index, in[2], scratch_ << 4);
      case Opcode::AddPairs:
        return add_shuffled(result, in, kShuffle, 0x88, kShuffle, 0xDD);
      case Opcode::AddQuads:
        if (!is_avx512_) return add_shuffled(result, in, kBlend, 0xF0, kPermuteQuads, 0x21);
        add_shuffled(result, in, kShuffleQuads, 0x88, kShuffleQuads, 0xDD);
        return vector(kPermute, result, in[2].index, {result});
      default:
        return vector(kLoad, result, 0, memory);
    }
  }

  Label require(Comparison comparison, int a, int b) override {
    compare(kPredicates[static_cast<int>(comparison)] ^ 4, a, b);
    if (is_avx512_) {
      put({0xC5, 0xF8, kTestMasks.opcode, 0xC0 | kMask << 3 | kMask});
    } else {
      vector(kTestSigns, scratch_, 0, {scratch_});
    }
    return branch({0x0F, 0x85});
  }

  Label jump() override { return branch({0xE9}); }

  Label label() override {
    in_rax_.reset();
    return code_.size();
  }

  void aim(Label branch, Label target) override {
    const auto distance = static_cast<std::int32_t>(target - branch);
    std::memcpy(&code_[branch - sizeof(distance)], &distance, sizeof(distance));
  }

  void prefetch(std::uint32_t slot, std::uint32_t lines) override {
    in_rax_.reset();
    with_memory(0x8B, kRax, slot);
    for (std::uint32_t i = 0; i < lines; ++i) prefetch_at(kRax, i * kCacheLineBytes);
    with_memory(0x03, kRax, slot + sizeof(void*));
    with_memory(0x89, kRax, slot);
  }

  void prefetch(Address address) override { prefetch_at(base_of(address), address.offset); }

  void repeat(Label start) override {
    for (std::size_t i = 0; i < pointers_.size(); ++i) {
      if (pointers_[i].step == 0) continue;
      if (i < std::size(kPointerRegisters)) {
        put({0x48 | kPointerRegisters[i] >> 3, 0x81, 0xC0 | (kPointerRegisters[i] & 7)});
      } else {
        with_memory(0x81, 0, slot_for(i));
      }
      put_word(pointers_[i].step);
    }
    put({0x48, 0xFF, 0xC8 | kRsi});  // dec
    aim(branch({0x0F, 0x85}), start);
    for (std::size_t i = std::min(pointers_.size(), std::size(kPointerRegisters));
         i > kFreePointerRegisters; --i)
      with_memory(0x8B, kPointerRegisters[i - 1], slot_for(i - 1));
    put({0xC5, 0xF8, 0x77, 0xC3});  // vzeroupper, ret
  }

 private:
  void put(std::initializer_list<int> bytes) {
    code_.insert(code_.end(), bytes.begin(), bytes.end());
  }

  void put_word(std::uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8) code_.push_back(word >> shift);
  }

  Label branch(std::initializer_list<int> opcode) {
    put(opcode);
    put_word(0);
    return code_.size();
  }

  // No base in use needs an index byte. EVEX would scale a displacement of one byte.
  void put_address(int reg, int base, std::uint32_t offset, bool may_be_short = true) {
    const int fields = (reg & 7) << 3 | (base & 7);
    if (offset == 0) return put({fields});
    if (offset < 128 && may_be_short) return put({0x40 | fields, static_cast<int>(offset)});
    put({0x80 | fields});
    put_word(offset);
  }

  // An instruction on 64 bits: 8B loads, 89 stores, 03 adds from memory and 81 adds a constant to
  // it.
  void with_memory(int opcode, int reg, std::uint32_t offset, int base = kRdi) {
    put({0x48 | (reg >> 3) << 2, opcode});
    put_address(reg, base, offset);
  }

  void prefetch_at(int base, std::uint32_t offset) {
    if (base >= 8) put({0x41});
    put({0x0F, 0x18});
    put_address(2, base, offset);  // to the second level
  }

  int base_of(Address address) {
    if (address.base < 0) return address.base == Address::kFrame ? kRdi : kRdx;
    if (address.base < std::ssize(kPointerRegisters)) return kPointerRegisters[address.base];
    if (std::exchange(in_rax_, address.base) != address.base)
      with_memory(0x8B, kRax, slot_for(address.base));
    return kRax;
  }

  // `second` is the operand in the prefix, and 0 for an instruction that has none.
  void vector(Code code, int reg, int second, const Location& last,
              std::optional<int> immediate = {}, bool is_half_width = false, int mask = 0) {
    const int rm = last.is_register() ? last.index : base_of(last.address);
    const int not_r = ~reg >> 3 & 1;
    const int not_b = ~rm >> 3 & 1;
    const int tail = code.is_wide << 7 | (~second & 15) << 3 | code.has_66;
    const int length = is_half_width ? 0 : 1;
    if (is_avx512_) {
      put({0x62, not_r << 7 | (~rm >> 4 & 1) << 6 | not_b << 5 | (~reg & 16) | code.map, tail | 4,
           (length + 1) << 5 | (~second >> 4 & 1) << 3 | mask});
    } else if (code.map == 1 && not_b != 0) {
      put({0xC5, not_r << 7 | tail | length << 2});
    } else {
      put({0xC4, not_r << 7 | 0x40 | not_b << 5 | code.map, tail | length << 2});
    }
    put({code.opcode});
    if (last.is_register()) {
      put({0xC0 | (reg & 7) << 3 | (rm & 7)});
    } else if (last.address.base == Address::kConstants) {
      // From the end of the instruction, which has no immediate.
      put({(reg & 7) << 3 | 5});
      put_word(last.address.offset - constant_bytes_ - code_.size() - sizeof(std::uint32_t));
    } else {
      put_address(reg, rm, last.address.offset, !is_avx512_);
    }
    if (immediate) put({*immediate});
  }

  void shift(bool is_left, int result, const Location& source, std::uint32_t bits) {
    vector(kShift, is_left ? 6 : 4, result, source, bits);
  }

  void compare(int predicate, int a, int b) {
    vector(kCompare, is_avx512_ ? kMask : scratch_, a, {b}, predicate);
  }

  void add_shuffled(int result, const Locations& in, Code left, int left_order, Code right,
                    int right_order) {
    vector(left, scratch_, in[0].index, in[1], left_order);
    vector(right, result, in[0].index, in[1], right_order);
    vector(kAdd, result, result, {scratch_});
  }

  void multiply_add(int result, Location a, Location b, const Location& c) {
    if (b.index == result || !a.is_register()) std::swap(a, b);
    if (a.index == result && c.index != result)
      return b.is_register() ? vector(kFma213, result, b.index, c)
                             : vector(kFma132, result, c.index, b);
    if (c.index != result) vector(c.is_register() ? kMove : kLoad, result, 0, c);
    vector(kFma231, result, a.index, b);
  }

  void store(Opcode opcode, const Location& to, const Locations& in, bool streams) {
    const Code code = streams ? kStream : kStore;
    if (opcode == Opcode::Store) return vector(code, in[0].index, 0, to);
    if (opcode == Opcode::StoreHalves) {
      // Converting straight to memory is slower on AMD's processors.
      vector(kToHalves, in[0].index, 0, {scratch_}, 0);
      return vector(code, scratch_, 0, to, {}, true);
    }
    // Packing takes four lanes from each in turn.
    vector(kPack, scratch_, in[0].index, in[1]);
    is_avx512_ ? vector(kPermute, scratch_, in[2].index, {scratch_})
               : vector(kPermuteLongs, scratch_, 0, {scratch_}, 0xD8);
    vector(code, scratch_, 0, to);
  }

  bool is_avx512_;
  int scratch_;  // the last vector register
  std::vector<Pointer> pointers_;
  std::size_t constant_bytes_ = 0;
  std::optional<int> in_rax_;
};

}  // namespace

std::unique_ptr<Encoder> x86_encoder(Isa isa) {
  return std::make_unique<X86Encoder>(isa == Isa::Avx512);
}

}  // namespace hostcore::simd
