file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(bayesift_server OBJECT ${sources})
compile_by_folder(bayesift_server)
# It is as slow to compile as all the others, and brings in the system's socket headers.
set_source_files_properties(transport.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
embed_text(bayesift_server openapi.json page/index.html page/style.css
  page/advice.js page/file.js page/parts.js page/row.js page/script.js page/server.js)
target_include_directories(bayesift_server PRIVATE ${PROJECT_SOURCE_DIR}/apps)
# Its time goes to the kernel and the library, so it is built for size and a quick build.
target_compile_options(bayesift_server PRIVATE $<$<CONFIG:Release>:-O1>)
# GCC warns that its thread sanitizer does not model the fences in Asio.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  target_compile_options(bayesift_server PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
target_link_libraries(bayesift_server PRIVATE
  bayesift bayesift_json Threads::Threads deps::boost deps::fmt deps::json deps::simdjson)
if(WIN32)
  target_link_libraries(bayesift_server PRIVATE mswsock ws2_32)
endif()
