# Where MinGW is installed, the build and the package include the parts that run on Windows.
find_program(MINGW_COMPILER x86_64-w64-mingw32-g++-posix)
if(NOT MINGW_COMPILER)
  return()
endif()

set(windows ${PROJECT_BINARY_DIR}/windows)
add_custom_target(windows-parts ALL COMMAND ${PROJECT_SOURCE_DIR}/scripts/build-windows-worker ${windows}
                  -DCMAKE_COMPILE_WARNING_AS_ERROR=${CMAKE_COMPILE_WARNING_AS_ERROR} VERBATIM)
install(PROGRAMS ${windows}/clshrink-worker.exe DESTINATION lib/clshrink/windows)
install(PROGRAMS ${windows}/capture/OpenCL.dll DESTINATION lib/clshrink/windows/capture)
