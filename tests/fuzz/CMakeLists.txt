# Other builds only know of these targets, so that clang-tidy finds how to compile them.
foreach(target delimited formats model)
  add_executable(fuzz_${target} EXCLUDE_FROM_ALL ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE bayesift bayesift_internals)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
endforeach()
