foreach(case hipcc nvcc nvrtc clang)
  add_test(NAME toolkits/${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolkits_test.sh ${PROJECT_BINARY_DIR} ${case})
endforeach()
