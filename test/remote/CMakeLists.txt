foreach(route ssh wine)
  add_test(NAME remote/${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/worker_test.sh ${PROJECT_BINARY_DIR} ${route} --budget 4s)
endforeach()
if(NOT CLSHRINK_SANITIZE) # such programs name their sources, and are not for a package
  add_test(NAME remote/package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_BINARY_DIR})
endif()
