# What the library's own sources, and the tests of its insides, compile with.
add_library(bayesift_internals INTERFACE)
target_include_directories(bayesift_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(bayesift_internals INTERFACE
  XXH_INLINE_ALL
  BAYESIFT_VERSION="${PROJECT_VERSION}"
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(bayesift_internals INTERFACE
  Threads::Threads deps::archive deps::boost deps::expat deps::fmt deps::highway deps::icu
  deps::json deps::simdjson deps::stemmer deps::wordnet deps::xxhash deps::zlib)

# Makes bayesift::NAME of the sources in FOLDERS. It USES other parts, and once it is installed a
# program links the system's LIBRARIES with it.
function(add_part name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;USES;LIBRARIES" ${ARGN})
  set(part bayesift_${name})
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARG_FOLDERS})
  list(FILTER sources EXCLUDE REGEX /base/system/[^/]*$)
  add_library(${part} STATIC ${sources})
  add_library(bayesift::${name} ALIAS ${part})
  set_target_properties(${part} PROPERTIES EXPORT_NAME ${name})
  compile_by_folder(${part})
  target_compile_features(${part} PUBLIC cxx_std_20)
  target_include_directories(${part}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
  target_link_libraries(${part}
    PUBLIC ${ARG_USES}
    PRIVATE $<BUILD_INTERFACE:bayesift_internals> "$<INSTALL_INTERFACE:${ARG_LIBRARIES}>")
  target_link_libraries(bayesift INTERFACE ${part})
endfunction()

add_library(bayesift INTERFACE)
add_library(bayesift::bayesift ALIAS bayesift)
add_part(model FOLDERS base text count model LIBRARIES fmt icuuc stemmer)
add_part(train FOLDERS train eval matrix USES bayesift_model)
add_part(io FOLDERS io USES bayesift_model LIBRARIES archive expat simdjson z)
add_part(report FOLDERS report USES bayesift_io bayesift_train)
embed_text(bayesift_report report/report.css)

# The files that define bayesift/system.hpp and OutputFile for each system.
set(plain_posix_files posix posix_access posix_nameless posix_output_file)
set(linux_files ${plain_posix_files} linux control_groups)
list(APPEND plain_posix_files plain_posix)
set(windows_files windows windows_output_file)
list(TRANSFORM ${BAYESIFT_SYSTEM}_files REPLACE .+ base/system/\\0.cpp OUTPUT_VARIABLE sources)
target_sources(bayesift_model PRIVATE ${sources})
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP system)
if(MINGW)
  target_link_options(bayesift_model INTERFACE LINKER:--wrap=mbrtowc)
endif()
