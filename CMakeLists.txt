cmake_minimum_required(VERSION 3.25)
project(clshrink VERSION 1.0.0 DESCRIPTION "Test-case reducer for OpenCL kernels" LANGUAGES C CXX)

include(cmake/compiler.cmake)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(folder passes oracle reducer)
  add_subdirectory(${folder})
endforeach()

include(cmake/windows.cmake)
include(cmake/install.cmake)

option(CLSHRINK_TESTS "Build the tests" ON)
if(CLSHRINK_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
