# One program holds every target. Without libFuzzer it replays files, which makes the kept crashes tests.
file(GLOB sources CONFIGURE_DEPENDS "targets/*.cpp")
add_executable(ibwhy_fuzz ${sources})
ibwhy_compile_by_folder(ibwhy_fuzz)
target_include_directories(ibwhy_fuzz PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(ibwhy_fuzz PRIVATE IBWHY_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_libraries(ibwhy_fuzz PRIVATE ibwhy_app nlohmann_json::nlohmann_json)

if(IBWHY_FUZZ)
  # Coverage of the fakes and the checks would only mislead the search.
  target_compile_options(ibwhy_fuzz PRIVATE -fno-sanitize=fuzzer-no-link,undefined)
  target_link_options(ibwhy_fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(ibwhy_fuzz PRIVATE replay.cpp)
  target_compile_options(ibwhy_fuzz PRIVATE -O0)
endif()

foreach(target IN ITEMS input snapshot site sysfs replies registers workbook)
  file(GLOB files CONFIGURE_DEPENDS "seeds/${target}/*" "regressions/${target}/*")
  add_test(NAME fuzz_${target} COMMAND ibwhy_fuzz --target=${target} ${files}
                                       "${PROJECT_SOURCE_DIR}/tests/data/snapshot-v1.json")
  set_tests_properties(fuzz_${target} PROPERTIES TIMEOUT 120)
endforeach()
