#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "hostcore/abi_span.h"
#include "hostcore/export.h"

namespace hostcore {

// The host's vector instruction sets. All give the same bits.
enum class Isa : std::uint8_t { Sse2, Avx2, Avx512, Neon };

// Those that this build has and this CPU runs, slowest first.
HOSTCORE_API AbiSpan<const Isa> available_isas();

// The one that HOSTCORE_ISA names, or else the fastest. Throws InputError for a bad name.
HOSTCORE_API Isa default_isa();

// "sse2", "avx2", "avx512", "neon". parse_isa throws InputError unless the set is available.
HOSTCORE_API const char* name_of(Isa isa);
HOSTCORE_API Isa parse_isa(std::string_view name);

}  // namespace hostcore
