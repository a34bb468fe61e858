foreach(route ssh wine)
  add_test(NAME remote/${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/worker_test.sh ${PROJECT_BINARY_DIR} ${route} --budget 4s)
endforeach()
add_test(NAME remote/package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_BINARY_DIR})
