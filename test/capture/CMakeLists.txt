find_package(OpenCL REQUIRED)

# It stands for a user's program, which has no sanitizers.
add_executable(capture-host host.c)
target_link_libraries(capture-host PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(capture-host PRIVATE -fno-sanitize=all)
target_link_options(capture-host PRIVATE -fno-sanitize=all)

add_test_folder(capture clshrink_reducer clshrink_capture_sources)
add_dependencies(test-capture capture-host clshrink)
