# `cmake --install` and the Debian package. oracle::own_file() looks beside the program and in ../lib/clshrink,
# so an installation can be moved. The worker and the capture layer install themselves.
install(TARGETS clshrink DESTINATION bin)
install(TARGETS clshrink-passes DESTINATION lib/clshrink)
set_target_properties(clshrink-passes PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(FILES docs/clshrink.1 DESTINATION share/man/man1)
install(FILES docs/clshrink.1 DESTINATION share/man/man1 RENAME clshrink-worker.1)
install(FILES README.md DESTINATION share/doc/clshrink OPTIONAL)
install(DIRECTORY docs examples DESTINATION share/doc/clshrink PATTERN *.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clshrink maintainers" CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION "Shrinks a kernel that makes an OpenCL compiler crash, hang or run out of memory
to a few lines that fail in the same way.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No linker sees these: Clang's OpenCL headers, and the ICD loader and the unwinder, which the worker opens as it runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-19-dev, ocl-icd-libopencl1 | libopencl1, libdw1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "intel-opencl-icd, oclgrind, pocl-opencl-icd")
include(CPack)
