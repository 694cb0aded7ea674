# Configures only if find_package(${PACKAGE}) succeeds. ./run asks it what is installed.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)
separate_arguments(PACKAGE)
find_package(${PACKAGE} REQUIRED)
