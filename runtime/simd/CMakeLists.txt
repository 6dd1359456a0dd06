hostcore_add_layer(simd dispatch/*.cpp fused/*.cpp)

# Every loop is compiled once per instruction set, baseline first so that the linker keeps
# its copy of any standard-library function that was not inlined.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(isas neon)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(isas sse2 avx2)
  set(flags_avx2 -mavx2 -mfma -mf16c)
  set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512cd)
  if(HOSTCORE_AVX512)
    list(APPEND isas avx512)
    target_compile_definitions(hostcore_simd PRIVATE HOSTCORE_WITH_AVX512)
  endif()
else()
  message(FATAL_ERROR "hostcore runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()
# Without this, g++ copies structs of vectors through the stack at every step.
set(keep_in_registers --param=sra-max-scalarization-size-Ospeed=512)
# Short loops get a copy for each kind of store, in place of a test at every step.
set(unswitch -funswitch-loops --param=max-unswitch-insns=100)
# Interleaves a loop's independent chains, of which the CPU would see too few at once.
set(interleave -fschedule-insns -fsched-pressure)
foreach(isa IN LISTS isas)
  hostcore_add_part(hostcore_simd_${isa} *.cpp)
  target_link_libraries(hostcore_simd_${isa} PRIVATE xsimd)
  target_precompile_headers(hostcore_simd_${isa} PRIVATE <simd/exact_xsimd.h>)
  # Renaming xsimd's namespace keeps the linker from giving one set's inline functions to another.
  target_compile_definitions(hostcore_simd_${isa} PRIVATE HOSTCORE_ISA=${isa} xsimd=xsimd_${isa})
  # Optimised and unsanitised in every build type: operands are bounds-checked before they get here.
  set_target_properties(hostcore_simd_${isa} PROPERTIES HOSTCORE_UNSANITIZED ON)
  target_compile_options(hostcore_simd_${isa} PRIVATE
    ${flags_${isa}} -O2 -fno-sanitize=all -fno-math-errno -falign-loops=32
    $<$<CXX_COMPILER_ID:GNU>:${keep_in_registers} ${unswitch} ${interleave}
      ${HOSTCORE_AVX512_WARNINGS_OFF}>)
endforeach()
