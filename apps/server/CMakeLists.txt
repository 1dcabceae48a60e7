file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(bayesift_server OBJECT ${sources})
compile_by_folder(bayesift_server)
# It is as slow to compile as all the others, and brings in the system's socket headers.
set_source_files_properties(transport.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB page_files CONFIGURE_DEPENDS page/*.css page/*.html page/*.js)
embed_text(bayesift_server openapi.json ${page_files})
# "embedded/page_files.hpp" lists the page's files by name.
foreach(file ${page_files})
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} text)
  string(APPEND includes "#include \"embedded/${text}.hpp\"\n")
  string(APPEND entries "{\"${name}\", ${text}}, ")
endforeach()
file(CONFIGURE OUTPUT generated/embedded/page_files.hpp @ONLY CONTENT [=[
#pragma once
@includes@
namespace bayesift::embedded {
struct PageFile { const char* name; const char* text; };
inline constexpr PageFile page_files[] = {@entries@};  // NOLINT
}
]=])
target_include_directories(bayesift_server PRIVATE ${PROJECT_SOURCE_DIR}/apps)
# Its time goes to the kernel and the library, so it is built for size and a quick build.
target_compile_options(bayesift_server PRIVATE $<$<CONFIG:Release>:-O1>)
# GCC warns that its thread sanitizer does not model the fences in Asio.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  target_compile_options(bayesift_server PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
target_link_libraries(bayesift_server PRIVATE
  bayesift bayesift_json bayesift_labelling Threads::Threads
  deps::boost deps::fmt deps::json deps::simdjson)
if(WIN32)
  target_link_libraries(bayesift_server PRIVATE mswsock ws2_32)
endif()
