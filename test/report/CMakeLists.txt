find_package(OpenCL REQUIRED)

add_executable(run-kernel run_kernel.c)
target_link_libraries(run-kernel PRIVATE OpenCL::OpenCL)
target_compile_options(run-kernel PRIVATE -fno-sanitize=all)
target_link_options(run-kernel PRIVATE -fno-sanitize=all)

add_test_folder(report clshrink_reducer)
add_dependencies(test-report run-kernel capture-host clshrink)
