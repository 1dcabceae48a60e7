find_package(Python 3.11 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "Python's headers are missing. Install them: sudo apt-get install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "nanobind is missing. Install it: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# Outside a wheel the extension goes beside the sources, so that python/ is importable as it is.
if(SKBUILD)
  set(package ${CMAKE_CURRENT_BINARY_DIR})
else()
  set(package ${CMAKE_CURRENT_SOURCE_DIR}/bayesift)
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# The stable ABI is used only if the wheel asks for it, and then nanobind's own target is renamed.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
compile_by_folder(_core)
foreach(target nanobind-static nanobind-static-abi3)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    target_compile_options(${target} PRIVATE -w)
  endif()
endforeach()
target_compile_definitions(_core PRIVATE BAYESIFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE bayesift deps::fmt)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
nanobind_add_stub(python_package MODULE _core OUTPUT ${package}/_core.pyi
                  PYTHON_PATH ${package} DEPENDS _core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION bayesift COMPONENT python)
  install(TARGETS bayesift_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  install(FILES ${package}/_core.pyi DESTINATION bayesift COMPONENT python)
  install_compiled_in_licences(${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
  # The extension also holds nanobind and its hash map, whose licence heads each of its files.
  file(GLOB licences ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE
                     ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_growth_policy.h)
  install(FILES ${licences} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/nanobind COMPONENT python)
endif()
