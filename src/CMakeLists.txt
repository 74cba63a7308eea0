# One library for each folder. USES names the folders it may include besides base and model; scripts/check-layers enforces it.
function(ibwhy_library name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp" "${name}/*.hpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(ibwhy_${name} STATIC ${sources})
  ibwhy_compile_by_folder(ibwhy_${name})
  target_include_directories(ibwhy_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT name MATCHES "^(base|model)$")
    list(APPEND ARG_USES model)
  endif()
  list(TRANSFORM ARG_USES PREPEND ibwhy_)
  target_link_libraries(ibwhy_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_LINKS})
endfunction()

ibwhy_library(base LINKS PkgConfig::glib)
ibwhy_library(model USES base)
ibwhy_library(os LINKS ZLIB::ZLIB Threads::Threads)
ibwhy_library(knowledge LINKS tomlplusplus::tomlplusplus PkgConfig::re2 PkgConfig::pcre2)
ibwhy_library(input USES os LINKS PkgConfig::archive PkgConfig::gmime PkgConfig::xml ZLIB::ZLIB LibLZMA::LibLZMA)
ibwhy_library(config USES input LINKS tomlplusplus::tomlplusplus)
ibwhy_library(text USES input LINKS PkgConfig::glib nlohmann_json::nlohmann_json Threads::Threads "${CSV_LIBRARY}")
ibwhy_library(logs USES input text knowledge LINKS PkgConfig::re2 tsl::robin_map)
ibwhy_library(formats USES input text LINKS PkgConfig::re2 nlohmann_json::nlohmann_json)
ibwhy_library(snapshot USES input text LINKS PkgConfig::glib ZLIB::ZLIB nlohmann_json::nlohmann_json)
ibwhy_library(anonymize USES snapshot LINKS PkgConfig::re2)
ibwhy_library(scan LINKS PkgConfig::ibmad)
ibwhy_library(host USES os input text logs)
ibwhy_library(join)
ibwhy_library(diagnose USES join knowledge)
ibwhy_library(report LINKS PkgConfig::glib nlohmann_json::nlohmann_json "${CSV_LIBRARY}")
ibwhy_library(app USES os config knowledge input text logs formats snapshot anonymize scan host join diagnose report)
ibwhy_library(cli USES app os knowledge report LINKS CLI11::CLI11)

add_executable(ibwhy cli/main.cpp)
target_link_libraries(ibwhy PRIVATE ibwhy_cli)
set_target_properties(ibwhy PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
install(TARGETS ibwhy)

if(IBWHY_PORTABLE)
  target_compile_options(ibwhy_host PRIVATE -include "${PROJECT_SOURCE_DIR}/packaging/release/closefrom.hpp")
endif()

target_link_libraries(ibwhy_base PUBLIC fmt::fmt)
target_compile_definitions(ibwhy_cli PRIVATE IBWHY_VERSION="${PROJECT_VERSION}")

add_executable(embed_catalog knowledge/embed/main.cpp knowledge/document.cpp)
target_link_libraries(embed_catalog PRIVATE ibwhy_model tomlplusplus::tomlplusplus)
file(GLOB_RECURSE catalog_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/knowledge/*.toml")
list(TRANSFORM catalog_files PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE catalog_paths)
add_custom_command(
  OUTPUT built_in.cpp
  COMMAND embed_catalog built_in.cpp "${PROJECT_SOURCE_DIR}" ${catalog_files}
  DEPENDS embed_catalog ${catalog_paths}
  COMMENT "Embedding the catalog"
  VERBATIM)
target_sources(ibwhy_knowledge PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp")
