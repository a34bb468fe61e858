# The parts that run on Windows: the worker and the capture layer. scripts/build-windows-worker cross-builds them.
cmake_minimum_required(VERSION 3.25)
project(clshrink-windows LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-O1 -Wall -Wextra -Wno-missing-field-initializers)
add_link_options(-s)
include_directories(../..)
include_directories(SYSTEM ${OPENCL_HEADERS})
find_package(Threads REQUIRED)

add_subdirectory(../../oracle/worker worker)
add_subdirectory(../../oracle/capture_layer capture_layer)
set_target_properties(clshrink-worker PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0) # a quarter of the time
