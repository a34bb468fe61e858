# This folder also builds alone, with nothing but a C++ compiler and the OpenCL headers: cmake -S oracle/worker -B build
cmake_minimum_required(VERSION 3.16)
project(clshrink-worker LANGUAGES CXX)

find_path(OPENCL_HEADERS CL/cl.h)
if(NOT OPENCL_HEADERS)
  message(FATAL_ERROR "CL/cl.h was not found. Install the OpenCL headers, or give their folder as -DOPENCL_HEADERS=...")
endif()

set(system linux)
if(WIN32)
  set(system windows)
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp protocol/*.cpp opencl/*.cpp offline/*.cpp system/*.cpp system/${system}/*.cpp)
add_executable(clshrink-worker ${sources})
target_compile_features(clshrink-worker PRIVATE cxx_std_20)
target_include_directories(clshrink-worker PRIVATE ../..)
target_include_directories(clshrink-worker SYSTEM PRIVATE ${OPENCL_HEADERS})
find_package(Threads REQUIRED)
target_link_libraries(clshrink-worker PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

if(WIN32)
  target_link_libraries(clshrink-worker PRIVATE dbghelp setupapi winmm)
endif()
if(MINGW)
  target_link_options(clshrink-worker PRIVATE -static)
elseif(NOT WIN32)
  target_link_options(clshrink-worker PRIVATE LINKER:--export-dynamic-symbol=sigaction)
  # A driver may bring a newer C++ library than the system's, and cannot load once the system's is in the process.
  target_link_options(clshrink-worker PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs=ALL)
endif()

# AddressSanitizer cannot share a process with Intel's compiler, and would distort the memory that is measured.
if(CLSHRINK_SANITIZE)
  target_compile_options(clshrink-worker PRIVATE -fno-sanitize=address)
  target_link_options(clshrink-worker PRIVATE -fno-sanitize=address)
endif()

install(TARGETS clshrink-worker)
