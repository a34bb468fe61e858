find_package(Boost 1.81 REQUIRED CONFIG)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

add_subdirectory(worker)
add_subdirectory(capture_layer)
add_subdirectory(oclgrind_plugin)

file(GLOB sources CONFIGURE_DEPENDS *.cpp base/*.cpp compilers/*.cpp diagnose/*.cpp client/*.cpp worker/protocol/*.cpp)
add_library(clshrink_oracle STATIC ${sources})
compile_by_folder(clshrink_oracle)
target_link_libraries(clshrink_oracle
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers PkgConfig::RE2)
# Only for the list of Clang's options, which is plain data.
target_include_directories(clshrink_oracle SYSTEM PRIVATE ${clang_include_folders})
add_dependencies(clshrink_oracle clshrink-worker)
if(TARGET clshrink-oclgrind)
  add_dependencies(clshrink_oracle clshrink-oclgrind)
endif()
