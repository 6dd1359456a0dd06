#include <cstdio>
#include <cstdlib>

#include "base/trap.h"
#include "hostcore/export.h"

// Kernels are compiled with a few of UBSan's checks, and the build points them here. So these
// mistakes are faults at their lines, on any processor. The compiler takes a handler for one that
// cannot throw, so each jumps out of the kernel. Outside a kernel the jump returns.
extern "C" {

struct HostcoreCheckedPlace {
  const char* file;
  unsigned line;
};

HOSTCORE_API void hostcore_on_divrem_overflow(const HostcoreCheckedPlace* place) {
  hostcore::leave_for_division(place->file, place->line);
}

// Optimised code would run on into whatever follows the function.
HOSTCORE_API void hostcore_on_missing_return(const HostcoreCheckedPlace* place) {
  constexpr const char* kReason =
      "this function ends without returning a value; return one, or make it void";
  hostcore::leave_for_mistake(kReason, place->file, place->line);
  std::fprintf(stderr, "%s:%u: error: %s\n", place->file, place->line, kReason);
  std::abort();
}

// A device build puts this before a conversion that it cannot be sure enough of to refuse.
HOSTCORE_API void hostcore_on_unsigned_conversion(const char* file, std::uint64_t line) {
  hostcore::leave_for_mistake(
      "the device's compiler refuses a cast between an unsigned integer and a float, and probably "
      "this conversion too; go through int32_t or int64_t, or build with --lenient",
      file, static_cast<unsigned>(line));
}

HOSTCORE_API void hostcore_on_float_cast_overflow(const HostcoreCheckedPlace* place) {
  hostcore::leave_for_mistake(
      "this cast from a float is out of range; the device saturates, which hostcore can do only "
      "in a kernel that clang++ compiles",
      place->file, place->line);
}
}
