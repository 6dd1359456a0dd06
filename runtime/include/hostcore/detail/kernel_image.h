#pragma once

#include <stdint.h>

#include <type_traits>

#include "hostcore/detail/kernel_type.h"
#include "hostcore/export.h"

// What the build knows of the kernels in one source, and how their entries consult it.
//
// Each entry begins with enter_kernel, before any of the kernel's own code. That has the launch
// provide the right cores, gives the core its own globals, and says which pass's version of the
// entry this core runs. So a launch needs only the entry's name, and any compiler may build it.
//
// The toolchain writes these tables as rows of 64-bit words.
namespace hostcore::detail {

inline constexpr uint64_t kImageVersion = 3;

// What a kernel says about its type. The build finds the marks that each entry's code refers to.
struct TypeMark {
  // The type of a Matmul mark is CubeOnly for an object of the cube core's own.
  enum Kind : uint64_t { Default, Keyed, Matmul, PairsCores };
  Kind kind;
  uint64_t key;
  uint64_t type;  // a KernelType
};

struct ImageVariable {
  void* address;
  const void* start;  // what each core's copy begins as
  uint64_t bytes;
};

// What the default mode may do for speed. Each includes those before it.
enum class Shortcuts : uint64_t {
  None,    // a debugger may look at UB at any moment
  Chains,  // of element-wise instructions: machine/chain.h
  Views,   // of GM, since the entry stores there only through API calls: machine/view_gate.h
};

// One pass's version of an entry. Each instance of a template has its own.
struct ImageEntry {
  const void* door;  // a static variable in it, by which it is known
  AnyFunction function;
  Shortcuts shortcuts;
  AnyFunction for_vector_core;  // null if that side has no code
  AnyFunction for_cube_core;
  uint64_t declared_type;  // KernelTypes
  uint64_t inferred_type;
  uint64_t can_be_cube_only;
  const TypeMark* keyed_types;
  uint64_t keyed_type_count;
  const ImageVariable* variables;
  uint64_t variable_count;
};

struct KernelImage {
  uint64_t version;
  uint64_t npu_arch;
  uint64_t auto_sync;
  const ImageEntry* entries;
  uint64_t entry_count;
};

// The entry runs here, or calls `elsewhere` instead, or does nothing on this core.
struct Way {
  bool is_here;
  AnyFunction elsewhere;
};

HOSTCORE_API Way enter_kernel(const KernelImage& image, const void* door);

template <class... Parameters>
void pass_on(Way way, std::type_identity_t<Parameters>... arguments) {
  if (way.elsewhere != nullptr)
    reinterpret_cast<void (*)(Parameters...)>(way.elsewhere)(arguments...);
}

#ifdef HOSTCORE_CORE_TYPE

template <TypeMark::Kind kind, uint64_t key, KernelType type>
inline constexpr TypeMark kTypeMark{kind, key, static_cast<uint64_t>(type)};

// Leaves a reference that no optimiser removes.
template <TypeMark::Kind kind, uint64_t key, KernelType type>
[[gnu::always_inline]] inline void mark_type() {
  __asm__ volatile("" : : "r"(&kTypeMark<kind, key, type>));
}

#else

// Code with no image leaves each mark in a section, with its address: machine/function_type.h.
struct PlacedMark {
  void* code;
  TypeMark mark;
};

// Makes the marks of one program or library known while it is loaded.
struct HOSTCORE_API PlacedMarks {
  PlacedMarks(const PlacedMark* begin, const PlacedMark* end);
  ~PlacedMarks();
};

[[gnu::weak, gnu::visibility("hidden")]] extern const PlacedMark kFirstMark[] __asm__(
    "__start_hostcore_marks");
[[gnu::weak, gnu::visibility("hidden")]] extern const PlacedMark kEndOfMarks[] __asm__(
    "__stop_hostcore_marks");

template <class = void>
[[gnu::visibility("hidden")]] inline const PlacedMarks kPlacedMarks(kFirstMark, kEndOfMarks);

// The row goes wherever the code does, into each copy of it and out with a discarded one.
template <TypeMark::Kind kind, uint64_t key, KernelType type, class Void = void>
[[gnu::always_inline]] inline void mark_type() {
  static_cast<void>(&kPlacedMarks<Void>);
  __asm__ volatile(
      "nop\n1: .pushsection hostcore_marks, \"aw?\", %%progbits\n.balign 8\n"
      ".quad 1b, %c0\n.long %c1, %c2\n.quad %c3\n.popsection"
      :
      : "n"(static_cast<int>(kind)), "n"(static_cast<int32_t>(key)),
        "n"(static_cast<int32_t>(key >> 32)), "n"(static_cast<int>(type)));
}

#endif

// A flag that may join a cube core with its vector cores. Only a build in passes infers from it.
[[gnu::always_inline]] inline void mark_pairing() {
#ifdef HOSTCORE_CORE_TYPE
  mark_type<TypeMark::PairsCores, 0, KernelType::Inferred>();
#endif
}

// __mix__(cubes, vectors), __cube__ and __vector__.
template <int cubes, int vectors>
void mark_sides() {
  static_assert((cubes == 1 && vectors >= 0 && vectors <= 2) || (cubes == 0 && vectors == 1),
                "__mix__ takes (1, 2), (1, 1), (1, 0) or (0, 1)");
  constexpr KernelType kWithCube[] = {KernelType::CubeOnly, KernelType::Mix1To1,
                                      KernelType::Mix1To2};
  mark_type<TypeMark::Default, 0, cubes == 0 ? KernelType::VectorOnly : kWithCube[vectors]>();
}

}  // namespace hostcore::detail
