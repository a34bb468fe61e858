foreach(case hipcc nvcc nvcc_crash nvrtc clang)
  add_check(toolkits/${case} slow ${CMAKE_CURRENT_SOURCE_DIR}/toolkits_test.sh ${PROJECT_BINARY_DIR} ${case})
endforeach()
add_check(toolkits/nvcc_whole_crash long ${CMAKE_CURRENT_SOURCE_DIR}/toolkits_test.sh ${PROJECT_BINARY_DIR} nvcc_whole_crash)
