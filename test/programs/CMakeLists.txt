# They stand for users' programs, which have no sanitizers. device-build decides, without clshrink, whether PoCL has a bug.
find_package(OpenCL REQUIRED)
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
link_libraries(OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})

add_executable(capture-host host.c)
add_executable(run-kernel run_kernel.c)
add_executable(device-build ${PROJECT_SOURCE_DIR}/scripts/corpus/device_build.c)
add_dependencies(test_support capture-host run-kernel device-build)
