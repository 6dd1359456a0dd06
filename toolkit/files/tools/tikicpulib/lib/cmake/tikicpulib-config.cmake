# find_package(tikicpulib) gives tikicpulib::<Soc>, for programs that run kernels with ICPU_RUN_KF.

include([==[@TOOLKIT@/cmake/Toolkit.cmake]==])
include(GNUInstallDirs)

function(_tikicpulib_add_target soc)
  if(TARGET tikicpulib::${soc})
    return()
  endif()
  add_library(tikicpulib::${soc} INTERFACE IMPORTED GLOBAL)
  set_target_properties(tikicpulib::${soc} PROPERTIES
    INTERFACE_LINK_LIBRARIES hostcore::acl
    INTERFACE_COMPILE_DEFINITIONS
      "ASCENDC_CPU_DEBUG=1;__CCE_KT_TEST__=1;HOSTCORE_PROGRAM_CHIP=\"${soc}\";HOSTCORE_CPU_DEBUG_CHIP=${soc}"
    # These follow the project's own flags. C++20 has warnings that it never had to heed, and the
    # others matter if it replaces the launcher below.
    INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:CXX>:-std=gnu++20;-Wno-error;-ffp-contract=off;-fno-strict-aliasing;-fsigned-char>")
endfunction()

foreach(_tikicpulib_soc@SOCS@)
  string(REPLACE Ascend ascend _tikicpulib_old_name ${_tikicpulib_soc})
  string(TOLOWER ${_tikicpulib_soc} _tikicpulib_lower_name)
  _tikicpulib_add_target(${_tikicpulib_soc})
  _tikicpulib_add_target(${_tikicpulib_old_name})
  _tikicpulib_add_target(${_tikicpulib_lower_name})
endforeach()

# Kernels are sources of ordinary targets, which may not exist yet. So every compilation goes
# through a launcher, which picks out those that have the definitions above.
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "\"${HOSTCORE_TOOLKIT}/tools/tikicpulib/compile\"")
