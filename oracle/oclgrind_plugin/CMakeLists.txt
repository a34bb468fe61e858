# The plugin reads Oclgrind's instructions, so it needs the headers of the LLVM that Oclgrind was built with.
# Without Oclgrind there is no plugin, and the rest of clshrink still builds.
find_library(OCLGRIND_LIBRARY oclgrind)
find_path(OCLGRIND_HEADERS oclgrind/Plugin.h)
if(OCLGRIND_LIBRARY AND OCLGRIND_HEADERS)
  file(STRINGS ${OCLGRIND_LIBRARY} its_llvm REGEX "^libLLVM(-|\\.so\\.)[0-9]+" LIMIT_COUNT 1)
  string(REGEX MATCH "[0-9]+" version "${its_llvm}")
  find_path(OCLGRIND_LLVM_HEADERS llvm/IR/Instructions.h PATHS /usr/lib/llvm-${version}/include NO_DEFAULT_PATH)
endif()
if(NOT OCLGRIND_LLVM_HEADERS)
  message(NOTICE "Oclgrind's headers, or those of its LLVM, were not found, so --wrong-result will be missing.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clshrink-oclgrind MODULE ${sources} ../worker/protocol/message.cpp)
compile_by_folder(clshrink-oclgrind)
target_include_directories(clshrink-oclgrind SYSTEM PRIVATE ${OCLGRIND_LLVM_HEADERS} ${OCLGRIND_HEADERS})
# It runs for every instruction, so it is optimised. Oclgrind has no RTTI, and keeps its list of work-groups private.
target_compile_options(clshrink-oclgrind PRIVATE -O2 -fno-rtti -fno-access-control -fno-sanitize=all)
target_link_options(clshrink-oclgrind PRIVATE -fno-sanitize=all)
target_link_libraries(clshrink-oclgrind PRIVATE ${OCLGRIND_LIBRARY} nlohmann_json::nlohmann_json)
set_target_properties(clshrink-oclgrind PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS clshrink-oclgrind DESTINATION lib/clshrink)
