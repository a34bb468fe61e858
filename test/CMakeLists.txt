find_package(Catch2 REQUIRED)
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC Catch2::Catch2)
target_compile_definitions(test_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -USOURCE_FOLDER)

# These start first, so that no core is idle at the end. The longest is at the front.
set(longest_tests
    "windows/(slow|hungry)" "wrong_result|blow_up_test" "stored|end_to_end/compilers|hipcc|remote/" "toolkits/|end_to_end/|commands/")

# add_check(NAME fast|slow|long COMMAND...). A fast test starts no compiler. A long one runs only under `scripts/bench long`.
# Exit status 77 means skipped.
function(add_check name label)
  if(label STREQUAL long)
    set(only CONFIGURATIONS long)
  endif()
  add_test(NAME ${name} ${only} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
  set(cost 1000)
  foreach(pattern IN LISTS longest_tests)
    if(name MATCHES "${pattern}")
      set_tests_properties(${name} PROPERTIES COST ${cost})
      break()
    endif()
    math(EXPR cost "${cost} - 100")
  endforeach()
endfunction()

# One test program for the calling folder, named test-NAME. Each of its files is a CTest test. The cases that are tagged
# [.long] are a test of their own.
function(add_test_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test-${name} ${sources})
  compile_by_folder(test-${name})
  target_link_libraries(test-${name} PRIVATE test_support ${ARGN})
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source STEM file)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/test)
    cmake_path(REMOVE_EXTENSION source)
    set(label slow)
    if(source MATCHES "^(oracle/(base|diagnose|capture_layer)|passes|reducer/(engine/(search|blow_up|builds|reduction|failure)|commands/batch/schedule))")
      set(label fast)
    endif()
    add_check(${source} ${label} test-${name} --filenames-as-tags "[#${file}]~[long]")
    file(READ ${PROJECT_SOURCE_DIR}/test/${source}.cpp text)
    if(text MATCHES "\"\\[\\.long\\]\"")
      add_check(${source}/long long test-${name} --filenames-as-tags "[#${file}][long]" --durations yes)
    endif()
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_check(layout fast ${CMAKE_CURRENT_SOURCE_DIR}/layout_test.sh)
