foreach(route ssh wine)
  add_check(remote/${route} slow ${CMAKE_CURRENT_SOURCE_DIR}/worker_test.sh ${PROJECT_BINARY_DIR} ${route} --budget 4s)
endforeach()

# The tests under Wine share one server, and run side by side.
foreach(step start stop)
  add_check(remote/wine-server/${step} slow ${CMAKE_CURRENT_SOURCE_DIR}/wine_server.sh ${PROJECT_BINARY_DIR} ${step})
endforeach()
set_tests_properties(remote/wine-server/start PROPERTIES FIXTURES_SETUP wine)
set_tests_properties(remote/wine-server/stop PROPERTIES FIXTURES_CLEANUP wine)
set_tests_properties(remote/wine PROPERTIES FIXTURES_REQUIRED wine)
foreach(case slow hungry crash wrong_result library nvrtc wsl)
  add_check(remote/windows/${case} slow ${CMAKE_CURRENT_SOURCE_DIR}/windows_test.sh ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(remote/windows/${case} PROPERTIES FIXTURES_REQUIRED wine)
endforeach()
# Their sampling fails on a busy machine.
set_tests_properties(remote/windows/slow remote/windows/hungry PROPERTIES FIXTURES_REQUIRED wine RUN_SERIAL TRUE)

if(NOT CLSHRINK_SANITIZE) # such programs name their sources, and are not for a package
  add_check(remote/package slow ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_BINARY_DIR})
endif()
