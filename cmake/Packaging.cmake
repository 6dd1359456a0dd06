# Installation, relocatable, and the packages that CPack makes of it.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hostcore)
install(TARGETS hostcore hostcore_static hostcore_tiling hostcore_acl hostcore_acl_static
        EXPORT hostcoreTargets)
if(HOSTCORE_BUILD_TOOLS)
  install(TARGETS hostcore_command EXPORT hostcoreTargets)
endif()
install(DIRECTORY tiling/include/ runtime/include/ kernels/include/
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hostcoreTargets NAMESPACE hostcore:: DESTINATION ${config_dir})

# Until 1.0, a new minor version may break programs.
write_basic_package_version_file(hostcoreConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(GLOB modules cmake/Hostcore*.cmake)
install(FILES cmake/hostcoreConfig.cmake ${PROJECT_BINARY_DIR}/hostcoreConfigVersion.cmake ${modules}
        DESTINATION ${config_dir})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN HOSTCORE_KERNEL_FLAGS " " kernel_flags)
foreach(package hostcore hostcore-acl)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
  set(CPACK_GENERATOR TGZ)
  find_program(HOSTCORE_DPKG dpkg-shlibdeps)
  find_program(HOSTCORE_RPMBUILD rpmbuild)
  if(HOSTCORE_DPKG)
    list(APPEND CPACK_GENERATOR DEB)
  endif()
  if(HOSTCORE_RPMBUILD)
    list(APPEND CPACK_GENERATOR RPM)
  endif()
  set(CPACK_PACKAGE_CONTACT "The hostcore maintainers")
  set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, clang, libtbb-dev")
  set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
  set(CPACK_RPM_PACKAGE_DESCRIPTION ${PROJECT_DESCRIPTION})
  set(CPACK_RPM_PACKAGE_SUGGESTS "gcc-c++, clang")
  set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
      /usr/${CMAKE_INSTALL_LIBDIR}/cmake /usr/${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  include(CPack)
endif()
