cmake_minimum_required(VERSION 3.25)
project(retick VERSION 0.1.0 LANGUAGES C DESCRIPTION "Networked physics for games")

include(cmake/targets.cmake)
find_package(PkgConfig REQUIRED)

add_subdirectory(src)
