#include <algorithm>
#include <cstring>
#include <utility>

#include "base/cache_lines.h"
#include "simd/fused/encoder.h"

namespace hostcore::simd {
namespace {

// AArch64 instructions with their register fields empty. Vectors are four floats or integers.
using Code = std::uint32_t;

constexpr Code kMultiplyAdd = 0x4E20CC00, kAddPairs = 0x6E20D400, kSquareRoot = 0x6EA1F800,
               kToFloats = 0x4E21D800, kShiftLeft = 0x4F005400, kShiftRight = 0x4F000400,
               kEqual = 0x4E20E400, kAtLeast = 0x6E20E400, kGreater = 0x6EA0E400,
               kSelect = 0x6E601C00, kFromHalves = 0x0E217800, kToHalves = 0x0E216800,
               kFromBFloats = 0x2E613800, kEvenShorts = 0x4E401800, kSpreadWord = 0x4E040400,
               kSpreadShort = 0x4E020400, kLeastLane = 0x6EB1A800, kToGeneral = 0x1E260000,
               kAddressOf = 0x10000000, kAddConstant = 0x91000000, kAddPages = 0x91400000,
               kAddGeneral = 0x8B000000, kCountDown = 0xF1000400, kBranchIfZero = 0x34000000,
               kBranchIfNotEqual = 0x54000001, kBranch = 0x14000000, kReturn = 0xD65F03C0;

// In the order of Opcode, from Add.
constexpr Code kBinary[] = {0x4E20D400, 0x6E20DC00, 0x4E201C00, 0x4EA01C00, 0x6E201C00, 0x4EA08400,
                            0x4EA06400, 0x4E20F400, 0x4EA0F400, 0x4EA0D400, 0x6E20FC00, 0x6EA08400};

constexpr Code binary(Opcode opcode) {
  return kBinary[static_cast<int>(opcode) - static_cast<int>(Opcode::Add)];
}

// A load or store, whose offset counts in its own size.
struct Access {
  Code code;
  std::uint32_t bytes;
};

constexpr Access kLoad{0x3DC00000, 16}, kStore{0x3D800000, 16}, kLoadHalf{0xFD400000, 8},
    kStoreHalf{0xFD000000, 8}, kLoadWord{0xBD400000, 4}, kLoadPointer{0xF9400000, 8},
    kStorePointer{0xF9000000, 8}, kPrefetch{0xF9800000, 8};
constexpr int kToSecondLevel = 2;

// General registers. Pointers that find none of their own pass through kPassing.
constexpr int kFrame = 0, kBlocks = 1, kData = 2, kConstants = 3, kFirstPointer = 4, kPassing = 16,
              kTemporary = 17;
constexpr int kPointerRegisters = kPassing - kFirstPointer;
constexpr int kScratch = 31;

// A function has to keep v8 to v15.
constexpr int number_of(int index) { return index < 8 ? index : index + 8; }

class ArmEncoder final : public Encoder {
 public:
  int register_count() const override { return kScratch - 8; }
  bool reads_memory() const override { return false; }
  std::optional<VectorBits> table_for(Opcode /*opcode*/) const override { return std::nullopt; }

  void begin(const Listing& listing) override {
    pointers_ = listing.pointers;
    const auto words =
        static_cast<Code>(listing.constants.size() * sizeof(VectorBits) / sizeof(Code));
    put(kAddressOf | (-words & 0x7FFFF) << 5, kConstants);
    for (int i = 0; i < std::ssize(pointers_); ++i) {
      access(kLoadPointer, std::min(kFirstPointer + i, kPassing), pointers_[i].slot);
      if (i >= kPointerRegisters) access(kStorePointer, kPassing, kFrame, slot_for(i));
    }
  }

  void encode(const Operation& operation, int result_index, const Locations& in) override {
    const Opcode opcode = operation.opcode;
    const Address address = operation.address;
    const int result = number_of(result_index);
    const int a = number_of(in[0].index);
    const int b = number_of(in[1].index);
    const int c = number_of(in[2].index);
    if (is_binary(opcode)) return put(binary(opcode), result, a, b);
    switch (opcode) {
      case Opcode::Broadcast:
        access(kLoadWord, result, address);
        return put(kSpreadWord, result, result);
      case Opcode::BroadcastHalf:
        access(kLoadWord, result, address);
        put(kSpreadShort, result, result);
        return put(kFromHalves, result, result);
      case Opcode::LoadHalves:
      case Opcode::LoadBFloats:
        access(kLoadHalf, result, address);
        return put(opcode == Opcode::LoadHalves ? kFromHalves : kFromBFloats, result, result);
      case Opcode::SquareRoot:
        return put(kSquareRoot, result, a);
      case Opcode::ToFloats:
        return put(kToFloats, result, a);
      case Opcode::ShiftLeft:
        return put(kShiftLeft | (32 + operation.detail) << 16, result, a);
      case Opcode::ShiftRight:
        return put(kShiftRight | (64 - operation.detail) << 16, result, a);
      case Opcode::RoundToHalves:
        put(kToHalves, result, a);
        return put(kFromHalves, result, result);
      case Opcode::MultiplyAdd:
        if (result != c) move(result, c);
        return put(kMultiplyAdd, result, a, b);
      case Opcode::Choose:
        compare(static_cast<Comparison>(operation.detail), a, b);
        put(kSelect, kScratch, c, number_of(in[3].index));
        return move(result, kScratch);
      case Opcode::AddPairs:
      case Opcode::AddQuads:
        return put(kAddPairs, result, a, b);
      case Opcode::Store:
        return access(kStore, a, address);
      case Opcode::StoreHalves:
        put(kToHalves, kScratch, a);
        return access(kStoreHalf, kScratch, address);
      case Opcode::StoreShorts:
        put(kEvenShorts, kScratch, a, b);
        return access(kStore, kScratch, address);
      default:
        return access(kLoad, result, address);
    }
  }

  Label require(Comparison comparison, int a, int b) override {
    compare(comparison, number_of(a), number_of(b));
    put(kLeastLane, kScratch, kScratch);
    put(kToGeneral, kTemporary, kScratch);
    return branch(kBranchIfZero | kTemporary);
  }

  Label jump() override { return branch(kBranch); }

  Label label() override {
    passing_.reset();
    return code_.size();
  }

  void aim(Label branch, Label target) override {
    Code code = 0;
    std::memcpy(&code, &code_[branch], sizeof(code));
    const auto words = static_cast<Code>((target - branch) / sizeof(code));
    code |= code == kBranch ? words & 0x3FFFFFF : (words & 0x7FFFF) << 5;
    std::memcpy(&code_[branch], &code, sizeof(code));
  }

  void prefetch(std::uint32_t slot, std::uint32_t lines) override {
    passing_.reset();
    access(kLoadPointer, kPassing, kFrame, slot);
    access(kLoadPointer, kTemporary, kFrame, slot + sizeof(void*));
    for (std::uint32_t i = 0; i < lines; ++i)
      access(kPrefetch, kToSecondLevel, kPassing, i * kCacheLineBytes);
    put(kAddGeneral, kPassing, kPassing, kTemporary);
    access(kStorePointer, kPassing, kFrame, slot);
  }

  void prefetch(Address address) override { access(kPrefetch, kToSecondLevel, address); }

  void repeat(Label start) override {
    for (int i = 0; i < std::ssize(pointers_); ++i) {
      const std::uint32_t step = pointers_[i].step;
      if (step == 0) continue;
      const int base = base_of({i});
      put(kAddConstant | (step & 0xFFF) << 10, base, base);
      if (step > 0xFFF) put(kAddPages | (step >> 12) << 10, base, base);
      if (base == kPassing) access(kStorePointer, base, kFrame, slot_for(i));
    }
    put(kCountDown, kBlocks, kBlocks);
    aim(branch(kBranchIfNotEqual), start);
    put(kReturn);
  }

 private:
  void put(Code code, int result = 0, int first = 0, int second = 0) {
    code |= static_cast<Code>(second << 16 | first << 5 | result);
    for (int shift = 0; shift < 32; shift += 8) code_.push_back(code >> shift);
  }

  Label branch(Code code) {
    put(code);
    return code_.size() - sizeof(code);
  }

  void move(int to, int from) { put(binary(Opcode::Or), to, from, from); }

  void access(Access kind, int reg, int base, std::uint32_t offset) {
    put(kind.code | offset / kind.bytes << 10, reg, base);
  }
  void access(Access kind, int reg, Address address) {
    access(kind, reg, base_of(address), address.offset);
  }

  int base_of(Address address) {
    if (address.base == Address::kConstants) return kConstants;
    if (address.base < 0) return address.base == Address::kFrame ? kFrame : kData;
    if (address.base < kPointerRegisters) return kFirstPointer + address.base;
    if (std::exchange(passing_, address.base) != address.base)
      access(kLoadPointer, kPassing, kFrame, slot_for(address.base));
    return kPassing;
  }

  void compare(Comparison comparison, int a, int b) {
    if (comparison == Comparison::Ordered) {
      // The maximum is NaN if either is.
      put(binary(Opcode::Max), kScratch, a, b);
      return put(kEqual, kScratch, kScratch, kScratch);
    }
    put(comparison == Comparison::Less     ? kGreater
        : comparison == Comparison::AtMost ? kAtLeast
                                           : kEqual,
        kScratch, b, a);
  }

  std::vector<Pointer> pointers_;
  std::optional<int> passing_;
};

}  // namespace

std::unique_ptr<Encoder> arm_encoder() { return std::make_unique<ArmEncoder>(); }

}  // namespace hostcore::simd
