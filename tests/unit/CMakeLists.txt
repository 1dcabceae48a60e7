find_package(GTest REQUIRED)
find_dependency_files(rapidcheck HEADER rapidcheck.h LIBRARY rapidcheck PACKAGE librapidcheck-dev)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT BAYESIFT_SYSTEM STREQUAL linux)
  list(FILTER sources EXCLUDE REGEX control_groups_test)
endif()
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The library is what runs hot; unoptimised tests compile several times faster.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE BAYESIFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE
  bayesift bayesift_internals GTest::gmock GTest::gtest_main deps::rapidcheck)
compile_by_folder(unit_tests)

# The shards run side by side, which matters under the sanitizers.
foreach(shard RANGE 7)
  add_test(NAME unit_tests_${shard} COMMAND unit_tests --gtest_brief=1)
  set_tests_properties(unit_tests_${shard} PROPERTIES
    ENVIRONMENT "RC_PARAMS=seed=1;GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard}")
endforeach()
