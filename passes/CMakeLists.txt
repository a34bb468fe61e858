find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/clang NO_DEFAULT_PATH)
set(clang_include_folders ${CLANG_INCLUDE_DIRS} PARENT_SCOPE)

# The values that passes trade in. No Clang, so that the reducer can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS edit/*.cpp language/*.cpp)
add_library(clshrink_changes STATIC ${sources})
compile_by_folder(clshrink_changes)
target_link_libraries(clshrink_changes PUBLIC fmt::fmt PRIVATE PkgConfig::RE2)
target_compile_definitions(clshrink_changes PRIVATE CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}"
                           CLANG_LIBRARY="$<TARGET_FILE:clang-cpp>" LLVM_LIBRARY="$<TARGET_FILE:LLVM>")

file(GLOB sources CONFIGURE_DEPENDS *.cpp cpp/*.cpp input/*.cpp ast/*.cpp analysis/*.cpp explain/*.cpp fix/*.cpp profile/*.cpp blow_up/*.cpp)
add_library(clshrink_passes STATIC ${sources})
compile_by_folder(clshrink_passes)
target_include_directories(clshrink_passes SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(clshrink_passes PUBLIC clshrink_changes clang-cpp LLVM)
# g++ 12 sees null pointers in Clang's inline functions that are not there.
target_compile_options(clshrink_passes PRIVATE -Wno-nonnull)
# Clang's libraries are built without assertions, and its inline functions must match.
target_compile_definitions(clshrink_passes PRIVATE NDEBUG)

add_executable(clshrink-passes server/main.cpp)
target_link_libraries(clshrink-passes PRIVATE clshrink_passes)
