add_library(clcoll_mpi channel.cpp context.cpp session.cpp transport.cpp)
add_library(clcoll::mpi ALIAS clcoll_mpi)
set_target_properties(clcoll_mpi PROPERTIES
    EXPORT_NAME mpi
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ${CLCOLL_UNITY_BUILD}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(clcoll_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(clcoll_mpi PUBLIC clcoll::clcoll MPI::MPI_CXX PRIVATE "$<BUILD_INTERFACE:fmt::fmt-header-only>")
clcoll_check_warnings(clcoll_mpi)
