#include "simd/fused/routine.h"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>

#include "base/process.h"
#include "simd/fused/assembly.h"
#include "simd/fused/lowering.h"

namespace hostcore::simd {
namespace {

// Each takes at least a page. A kernel needs a few, and any beyond these are not compiled.
constexpr std::size_t kMostRoutines = 16384;

// The memory is never writable and executable at once.
void install(Routine& routine, const std::vector<VectorBits>& constants,
             const std::vector<std::uint8_t>& code) {
  const std::size_t start = constants.size() * sizeof(VectorBits);
  const std::size_t bytes = start + code.size();
  void* const mapped =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return;
  auto* const memory = static_cast<char*>(mapped);
  std::ranges::copy(constants, static_cast<VectorBits*>(mapped));
  std::memcpy(memory + start, code.data(), code.size());
  if (mprotect(mapped, bytes, PROT_READ | PROT_EXEC) != 0) {
    munmap(mapped, bytes);
    return;
  }
  __builtin___clear_cache(memory + start, memory + bytes);
  routine.code = reinterpret_cast<decltype(routine.code)>(memory + start);
}

void compile(Routine& routine, const Formula& formula) {
  const Isa isa = formula.outline.isa;
  if (isa == Isa::Sse2) return;
  const std::unique_ptr<Encoder> encoder = isa == Isa::Neon ? arm_encoder() : x86_encoder(isa);
  const Listing listing = listing_of(formula, *encoder);
  if (assemble(listing, formula.outline, *encoder))
    install(routine, listing.constants, encoder->code());
}

}  // namespace

const Routine& routine_for(const Formula& formula) {
  using Key = std::pair<Outline, std::vector<Term>>;
  static const Routine kNone;
  Key key(formula.outline, {formula.terms().begin(), formula.terms().end()});
  // Never destroyed, since other threads may run kernels while the process exits.
  static auto& mutex = *new ForkSafeMutex;
  const std::lock_guard lock(mutex);
  static auto& routines = *new std::map<Key, Routine>;
  if (routines.size() == kMostRoutines && !routines.contains(key)) return kNone;
  const auto [found, is_new] = routines.try_emplace(std::move(key));
  auto& [kept, routine] = *found;
  if (is_new) {
    routine = {.outline = kept.first, .terms = kept.second};
    compile(routine, formula);
  }
  return routine;
}

}  // namespace hostcore::simd
