# The layer as capture/OpenCL.dll. It exports what a loader does: the functions of the dispatch table, less the extensions.
file(READ ${OPENCL_HEADERS}/CL/cl_icd.h header)
string(REGEX MATCH "struct _cl_icd_dispatch {[^}]*}" table "${header}")
string(REGEX MATCHALL "[ *]cl[A-Z][A-Za-z0-9]*;" functions "${table}")
list(TRANSFORM functions REPLACE "[ *]" "")
list(FILTER functions EXCLUDE REGEX "KHR$|EXT$|^$")

list(JOIN functions ")\nFUNCTION(" calls)
file(CONFIGURE OUTPUT opencl_functions.inc CONTENT "FUNCTION(${calls})\n")
list(JOIN functions "\n" names)
file(CONFIGURE OUTPUT opencl.def CONTENT "EXPORTS\nclGetLayerInfo\nclInitLayer\n${names}\n")

target_sources(clshrink-capture PRIVATE windows/opencl_dll.cpp ${CMAKE_CURRENT_BINARY_DIR}/opencl.def)
target_include_directories(clshrink-capture PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(clshrink-capture PRIVATE FMT_HEADER_ONLY NOMINMAX
                           CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS)
target_link_options(clshrink-capture PRIVATE -static)
set_target_properties(clshrink-capture PROPERTIES PREFIX "" OUTPUT_NAME OpenCL
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/capture)
