add_executable(fake_scan_bench fake_scan.cpp)
target_include_directories(fake_scan_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fake_scan_bench PRIVATE ibwhy_scan ibwhy_diagnose ibwhy_report)

add_executable(calibration_bench calibration.cpp)
target_include_directories(calibration_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(calibration_bench PRIVATE ibwhy_diagnose)

add_executable(history_bench history.cpp)
target_include_directories(history_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(history_bench PRIVATE ibwhy_app)
