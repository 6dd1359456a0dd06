#include "simd/fused/assembly.h"

#include <algorithm>
#include <bitset>
#include <climits>
#include <utility>

namespace hostcore::simd {
namespace {

// Enough for four operands and a result.
constexpr int kLeastFreeRegisters = 5;
constexpr int kNever = INT_MAX;

// The most used values of the prologue keep a register throughout. The others share the rest, and
// when those run out, the value that is needed last goes to memory.
class Assembler {
 public:
  Assembler(const Listing& listing, Encoder& encoder)
      : listing_(listing),
        encoder_(encoder),
        states_(listing.operations.size()),
        holders_(encoder.register_count(), kNoValue),
        shared_registers_(encoder.register_count()) {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      if (is_place(listing.operations[i])) states_[i].home = listing.operations[i].address;
    }
  }

  bool has_run_out() const { return has_run_out_; }

  void write_prologue() {
    pin_most_used();
    note_uses(listing_.prologue);
    for (const Value value : listing_.prologue) {
      const Operation& operation = listing_.operations[value];
      State& state = states_[value];
      if (!is_place(operation)) write(value);
      if (is_place(operation) && state.is_pinned) load(value, state.index);
      if (!state.is_pinned && !state.home) save(value);
      state.lasts = true;
    }
    release_all();
  }

  // Returns the branches of its Requires.
  std::vector<Encoder::Label> write_section(const std::vector<Value>& section) {
    branches_.clear();
    note_uses(section);
    for (const Value value : section) {
      if (!is_place(listing_.operations[value])) write(value);
    }
    release_all();
    return branches_;
  }

 private:
  struct State {
    int next_use() const { return uses.empty() ? kNever : uses.back(); }

    int index = -1;  // of its register
    std::optional<Address> home;
    std::vector<int> uses;  // that are to come in this section, with the next at the back
    int spare = -1;         // its vector in the frame
    bool is_pinned = false;
    bool lasts = false;  // beyond this section
  };

  void note_uses(const std::vector<Value>& section) {
    for (auto user = section.rbegin(); user != section.rend(); ++user) {
      for (const Value operand : listing_.operations[*user].operands) {
        if (operand != kNoValue) states_[operand].uses.push_back(*user);
      }
    }
  }

  void pin_most_used() {
    const std::vector<Value>& section = listing_.sections.back().quick;
    std::vector<int> counts(states_.size());
    for (const Value user : section) {
      for (const Value operand : listing_.operations[user].operands) {
        if (operand != kNoValue) ++counts[operand];
      }
    }
    std::vector<Value> candidates = listing_.prologue;
    std::ranges::stable_sort(candidates, std::greater(),
                             [&](Value value) { return counts[value]; });
    const int needed = std::max(pressure_of(listing_) + 1, kLeastFreeRegisters);
    for (const Value value : candidates) {
      if (shared_registers_ <= needed || counts[value] == 0) break;
      states_[value].is_pinned = true;
      states_[value].index = --shared_registers_;
    }
  }

  void load(Value value, int index) {
    encoder_.encode({.opcode = Opcode::Load, .address = *states_[value].home}, index, {});
  }

  void save(Value value) {
    State& state = states_[value];
    state.spare = 0;
    while (state.spare + 1U < spare_in_use_.size() && spare_in_use_[state.spare]) ++state.spare;
    has_run_out_ |= spare_in_use_[state.spare];
    spare_in_use_[state.spare] = true;
    const std::size_t offset = offsetof(Frame, spare) + state.spare * sizeof(Frame::spare[0]);
    state.home = {Address::kFrame, static_cast<std::uint32_t>(offset)};
    encoder_.encode({.opcode = Opcode::Store, .address = *state.home}, -1, {{{state.index}}});
  }

  void release(Value value) {
    State& state = states_[value];
    if (state.is_pinned || state.index < 0) return;
    holders_[state.index] = kNoValue;
    state.index = -1;
  }

  void release_all() {
    for (const Value value : holders_) {
      if (value != kNoValue) release(value);
    }
  }

  int free_register() const {
    const auto end = holders_.begin() + shared_registers_;
    const auto found = std::find(holders_.begin(), end, kNoValue);
    return found != end ? static_cast<int>(found - holders_.begin()) : -1;
  }

  // It takes none from the operands of `user`.
  int take_register(const Operation& user) {
    if (const int index = free_register(); index >= 0) return index;
    const auto wait_of = [&](Value value) {
      return std::ranges::count(user.operands, value) != 0 ? -1 : states_[value].next_use();
    };
    const Value victim = *std::ranges::max_element(
        holders_.begin(), holders_.begin() + shared_registers_, {}, wait_of);
    const int index = states_[victim].index;
    if (!states_[victim].home) save(victim);
    release(victim);
    return index;
  }

  void hold(Value value, int index) {
    holders_[index] = value;
    states_[value].index = index;
  }

  // Of the operands that are in memory, the one that the instruction reads from there, or -1.
  int operand_left_in_memory(const Operation& operation) const {
    if (!encoder_.reads_memory()) return -1;
    const bool is_fused = operation.opcode == Opcode::MultiplyAdd;
    if (!is_fused && !is_binary(operation.opcode)) return -1;
    const int first = is_fused || commutes(operation.opcode) ? 0 : 1;
    for (int i = is_fused ? 2 : 1; i >= first; --i) {
      const State& state = states_[operation.operands[i]];
      const bool is_alone = std::ranges::count(operation.operands, operation.operands[i]) == 1;
      if (state.index < 0 && is_alone && (state.uses.size() == 1 || free_register() < 0)) return i;
    }
    return -1;
  }

  // The register of an operand that nothing needs afterwards, or -1.
  int register_to_reuse(const Operation& operation) const {
    const bool is_fused = operation.opcode == Opcode::MultiplyAdd;
    for (const int i : {2, 0, 1}) {
      const Value operand = operation.operands[i];
      if (operand == kNoValue || (i == 2 ? !is_fused : is_fused && !encoder_.reads_memory()))
        continue;
      const State& state = states_[operand];
      if (state.uses.empty() && !state.is_pinned && state.index >= 0) return state.index;
    }
    return -1;
  }

  void write(Value value) {
    const Operation& operation = listing_.operations[value];
    const int in_memory = operand_left_in_memory(operation);
    Locations locations;
    for (int i = 0; i < std::ssize(locations); ++i) {
      const Value operand = operation.operands[i];
      if (operand == kNoValue) continue;
      State& state = states_[operand];
      if (i != in_memory && state.index < 0) {
        hold(operand, take_register(operation));
        load(operand, state.index);
      }
      locations[i] = {state.index, state.home.value_or(Address())};
      state.uses.pop_back();
    }
    int result = states_[value].index;
    if (result < 0 && gives_value(operation.opcode)) {
      result = register_to_reuse(operation);
      if (result < 0) result = take_register(operation);
    }
    if (operation.opcode == Opcode::Require) {
      branches_.push_back(encoder_.require(static_cast<Comparison>(operation.detail),
                                           locations[0].index, locations[1].index));
    } else {
      encoder_.encode(operation, result, locations);
    }
    for (const Value operand : operation.operands) {
      if (operand == kNoValue || !states_[operand].uses.empty()) continue;
      release(operand);
      State& state = states_[operand];
      if (state.spare >= 0 && !state.lasts) spare_in_use_[std::exchange(state.spare, -1)] = false;
    }
    if (result >= 0 && !states_[value].is_pinned) hold(value, result);
  }

  const Listing& listing_;
  Encoder& encoder_;
  std::vector<State> states_;
  std::vector<Value> holders_;  // of each register
  int shared_registers_;        // the first ones
  std::bitset<Frame::kSpareVectors> spare_in_use_ = 1;
  std::vector<Encoder::Label> branches_;
  bool has_run_out_ = false;
};

void write_prefetches(const Listing& listing, const Outline& outline, Encoder& encoder) {
  for (std::uint32_t i = 0; i < outline.prefetches.count; ++i)
    encoder.prefetch(offsetof(Frame, ahead) + i * sizeof(Prefetching),
                     outline.prefetches.lines_each);
  if (outline.ending != Ending::FarCopy) return;
  const auto outlet = std::ranges::find(
      listing.pointers, Address{Address::kFrame, offsetof(Frame, outlet)}, &Pointer::slot);
  const std::uint32_t lead =
      outline.outlet_pitch > listing.outlet_bytes ? listing.outlet_bytes : kStoreLead;
  for (std::uint32_t at = 0; at < listing.outlet_bytes; at += kCacheLineBytes)
    encoder.prefetch({static_cast<int>(outlet - listing.pointers.begin()), lead + at});
}

}  // namespace

bool assemble(const Listing& listing, const Outline& outline, Encoder& encoder) {
  struct Detour {
    const Listing::Section* section;
    std::vector<Encoder::Label> branches;
    Encoder::Label way_back;
  };

  Assembler assembler(listing, encoder);
  encoder.begin(listing);
  assembler.write_prologue();
  const Encoder::Label start = encoder.label();
  write_prefetches(listing, outline, encoder);
  std::vector<Detour> detours;
  for (const Listing::Section& section : listing.sections)
    detours.push_back({&section, assembler.write_section(section.quick), encoder.label()});
  encoder.repeat(start);
  for (const Detour& detour : detours) {
    if (detour.branches.empty()) continue;
    for (const Encoder::Label branch : detour.branches) encoder.aim(branch, encoder.label());
    assembler.write_section(detour.section->careful);
    encoder.aim(encoder.jump(), detour.way_back);
  }
  return !assembler.has_run_out();
}

}  // namespace hostcore::simd
