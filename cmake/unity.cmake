# Most of a build is parsing the same headers, so with CMAKE_UNITY_BUILD the files of one folder of
# `target` are compiled as one. Their private names must therefore differ. A Highway file stays
# alone, since it includes itself once for each instruction set.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  if(CMAKE_UNITY_BUILD)
    # These would fire across files. The lint, which reads each file alone, still finds shadowing.
    target_compile_options(${target} PRIVATE
      -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    file(STRINGS ${source} includes_itself REGEX "^#include <hwy/foreach_target.h>")
    if(NOT includes_itself)
      file(REAL_PATH ${source} path)
      cmake_path(GET path PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
