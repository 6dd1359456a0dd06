# Run by CPack's External generator: writes an installer for each vendor's folder that it has staged.
file(GLOB packages "${CPACK_TEMPORARY_DIRECTORY}/packages/vendors/*")
if(NOT packages)
  message(FATAL_ERROR "The project installs nothing under packages/vendors")
endif()
string(REGEX MATCH ".*\\.run$" name "${CPACK_PACKAGE_FILE_NAME}")
foreach(package IN LISTS packages)
  get_filename_component(vendor "${package}" NAME)
  set(folder "${CPACK_HOSTCORE_FOLDER_OF_${vendor}}")
  if(NOT folder)
    set(folder "${CPACK_PACKAGE_DIRECTORY}")
  endif()
  execute_process(COMMAND [==[@TOOLKIT@/tools/package/pack]==] "${package}" "${folder}" ${name}
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
# They are in place already, so CPack has nothing to copy.
set(CPACK_EXTERNAL_BUILT_PACKAGES "")
