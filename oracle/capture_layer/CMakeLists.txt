# The layer runs inside other people's programs, so it brings its own C++ library, exports only its entry points, and
# is never built with sanitizers, which need to be loaded first.
add_compile_options(-fno-sanitize=all)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(clshrink_capture_sources STATIC files.cpp includes.cpp kernel_name.cpp sources.cpp
            $<IF:$<PLATFORM_ID:Windows>,windows,linux>/system.cpp)

add_library(clshrink-capture MODULE contexts.cpp data.cpp kernels.cpp layer.cpp objects.cpp programs.cpp
            record.cpp writes.cpp
            ../base/build_options.cpp ../base/variables.cpp ../base/shell_words.cpp ../worker/protocol/message.cpp)
target_link_libraries(clshrink-capture PRIVATE clshrink_capture_sources Threads::Threads)

if(WIN32)
  include(windows/opencl_dll.cmake)
  return()
endif()
target_link_libraries(clshrink-capture PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_link_options(clshrink-capture PRIVATE -fno-sanitize=all -static-libstdc++
                    LINKER:-z,nodelete,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map)
set_target_properties(clshrink-capture PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

install(TARGETS clshrink-capture DESTINATION lib/clshrink)
