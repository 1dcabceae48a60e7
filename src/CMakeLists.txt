file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bayesift STATIC ${sources})
add_library(bayesift::bayesift ALIAS bayesift)
target_compile_features(bayesift PUBLIC cxx_std_20)
target_include_directories(bayesift PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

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
target_link_libraries(bayesift PRIVATE
  $<BUILD_INTERFACE:bayesift_internals>
  "$<INSTALL_INTERFACE:archive;expat;fmt;icuuc;simdjson;stemmer;z>")
compile_by_folder(bayesift)
embed_text(bayesift report/report.css)
