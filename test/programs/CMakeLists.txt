# They stand for users' programs, which have no sanitizers. pocl-build decides, without clshrink, whether PoCL has a bug.
find_package(OpenCL REQUIRED)
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
link_libraries(OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})

add_executable(capture-host host.c)
add_executable(run-kernel run_kernel.c)
add_executable(pocl-build ${PROJECT_SOURCE_DIR}/scripts/corpus/pocl_build.c)
add_dependencies(test_support capture-host run-kernel pocl-build)
