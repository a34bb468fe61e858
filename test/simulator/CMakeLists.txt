add_executable(clshrink-simulate main.cpp)
target_link_libraries(clshrink-simulate PRIVATE clshrink_reducer clshrink_passes)
target_compile_options(clshrink-simulate PRIVATE -O1)
