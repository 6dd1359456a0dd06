// The device's random numbers.

#include <ATen/CPUGeneratorImpl.h>
#include <torch/library.h>

#include "backend.h"

namespace hostcore_npu {
namespace {

// Draws from a CPU generator of its own. That one's seed is scrambled: torch.manual_seed seeds both
// devices alike, and a test's CPU and npu inputs must not come out equal.
class NpuGenerator : public c10::GeneratorImpl {
 public:
  NpuGenerator() : GeneratorImpl(kDevice, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1)) {}

  void set_current_seed(uint64_t seed) override { source.set_current_seed(seed ^ kScramble); }
  uint64_t current_seed() const override { return source.current_seed() ^ kScramble; }
  uint64_t seed() override { return source.seed() ^ kScramble; }
  void set_offset(uint64_t offset) override { source.set_offset(offset); }
  uint64_t get_offset() const override { return source.get_offset(); }
  void set_state(const c10::TensorImpl& state) override {
    source.unsafeGetGeneratorImpl()->set_state(state);
  }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    return source.unsafeGetGeneratorImpl()->get_state();
  }

  at::Generator source = at::detail::createCPUGenerator(c10::default_rng_seed_val ^ kScramble);

 private:
  static constexpr uint64_t kScramble = 0x9E3779B97F4A7C15;

  NpuGenerator* clone_impl() const override {
    auto* copy = new NpuGenerator;
    copy->source = source.clone();
    return copy;
  }
};

}  // namespace

at::Generator new_generator() { return at::make_generator<NpuGenerator>(); }

const at::Generator& default_generator() {
  // Never destroyed: it may own a Python object.
  static const auto* generator = new at::Generator(new_generator());
  return *generator;
}

at::Generator source_of(const at::Generator& generator) {
  TORCH_CHECK(generator.device().type() == kNpu,
              "Expected a 'npu' device type for generator but found '", generator.device().type(),
              "'");
  return generator.get<NpuGenerator>()->source;
}

TORCH_LIBRARY_FRAGMENT(hostcore_npu, library) {
  library.def("default_generator", [] { return default_generator(); });
}

}  // namespace hostcore_npu
