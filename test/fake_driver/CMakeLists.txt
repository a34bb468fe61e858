# test/support/fake_driver.h says how to use it.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CLSHRINK_SANITIZE)
  # It crashes on purpose, inside a worker that has no AddressSanitizer.
  add_compile_options(-fno-sanitize=all)
  add_link_options(-fno-sanitize=all)
endif()

add_library(fake-rival SHARED rival.cpp)
add_library(fake-driver SHARED api.cpp faults.cpp rules.cpp)
target_link_libraries(fake-driver PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(fake-driver fake-rival)
add_dependencies(test_support fake-driver)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/fake-vendors/fake.icd CONTENT "$<TARGET_FILE:fake-driver>\n")
