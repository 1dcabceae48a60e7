# Makes each text file a string in `target`: for page.css, embedded::page_css in
# "embedded/page_css.hpp". Changing the file rebuilds what includes it.
function(embed_text target)
  foreach(file ${ARGN})
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT generated/embedded/${name}.hpp @ONLY CONTENT [=[
#pragma once
namespace bayesift::embedded {
inline constexpr char @name@[] = R"embedded(@text@)embedded";  // NOLINT
}
]=])
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
